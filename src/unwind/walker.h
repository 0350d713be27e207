#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "unwind/dwarf/step.h"
#include "unwind/isa.h"
#include "unwind/recovery/recovery.h"
#include "unwind/rule_cache.h"
#include "unwind/shortcuts.h"
#include "unwind/target.h"
#include "unwind/trace.h"

namespace sonde::unwind {

// Walks one stack. It follows only pc, stack pointer and frame pointer, by cached rules; if some
// frame turns out to need another register, it starts again and recovers them all.
template <const Isa& isa, Target Process>
class Walker {
 public:
  static constexpr std::size_t kMaxFrames = 1 << 24;
  static constexpr unsigned kMaxStackSwitches = 256;

  Walker(Process& process, RuleCache& cache, Trace& trace, Shortcuts* shortcuts = nullptr)
      : process_(process), cache_(cache), trace_(trace), shortcuts_(shortcuts) {}

  // A deeper stack is cut there. This gives up the shortcuts, whose loop must stay short.
  void limit_frames(std::size_t most) {
    most_frames_ = most;
    shortcuts_ = nullptr;
  }

  // `start` holds at least pc, stack pointer and frame pointer. Unless the result is kRoot, the
  // trace ends in Frame::cut().
  Outcome walk(const Registers& start) {
    Outcome outcome = walk_with<false>(start);
    if (outcome == Outcome::kUnknownRegister) outcome = walk_with<true>(start);
    return outcome;
  }

 private:
  static constexpr bool kHasLink = isa.has_link_register();

  template <bool kAllRegisters>
  Outcome walk_with(const Registers& start) {
    registers_ = &start;
    exact_depth_ = 1;
    stack_switches_ = 0;
    is_stack_pointer_guessed_ = false;
    has_lacked_data_ = false;
    Position at = {start[isa.program_counter], start[isa.stack_pointer], start[isa.frame_pointer]};
    Trace::Tally tally;
    Code code;
    Outcome outcome = Outcome::kStepped;
    while (outcome == Outcome::kStepped) {
      const bool must_mend = kHasLink && std::exchange(is_stack_pointer_guessed_, false);
      if (!kAllRegisters && shortcuts_ && !must_mend && take_shortcuts(code, at, tally)) {
        outcome = Outcome::kRoot;
        break;
      }
      if (tally.count >= most_frames_) [[unlikely]] {
        outcome = Outcome::kEndless;
        break;
      }
      // A return address of zero is the usual mark of an outermost frame.
      if (tally.count > 0 && at.pc == isa.wrap(-1)) {
        outcome = Outcome::kRoot;
        break;
      }
      if (at.pc - code.start >= code.size) code = find_code(at.pc);
      const auto offset = static_cast<std::uint32_t>(at.pc - code.start);
      Rule rule(Rule::kNoData);
      keep_stack_pointer(tally.count, at.sp);
      if (code.size == 0) [[unlikely]] {
        if constexpr (CrossesGeneratedCode<Process>) {
          if (try_to_cross(Frame::outside_modules(at.pc), tally, at, tally, outcome)) continue;
        }
        trace_.push(tally, Frame::outside_modules(at.pc));
      } else {
        [[maybe_unused]] const Trace::Tally before = tally;
        trace_.push(tally, Frame::in_module(code.module, offset));
        if (!cache_.find(code.module, offset, rule)) [[unlikely]] {
          rule = learn_rule(at.pc, at.sp, at.fp, tally.count, trace_.last(tally));
        }
        if constexpr (CrossesBareCode<Process>) {
          if (rule.kind() == Rule::kNoData &&
              try_to_cross(trace_.last(tally), before, at, tally, outcome)) {
            continue;
          }
        }
        if (must_mend) mend_stack_pointer(rule, at);
        if (shortcuts_) shortcuts_->add(isa, at.pc, trace_.last(tally), rule, code.is_permanent);
      }

      if (!kAllRegisters && rule.kind() == Rule::kFromStackPointer) [[likely]] {
        outcome = enter_caller(at.sp + rule.offset(isa), rule, at);
      } else if (rule.kind() == Rule::kRoot) {
        outcome = Outcome::kRoot;
      } else if (!kAllRegisters && rule.kind() == Rule::kFromFramePointer &&
                 at.fp + rule.offset(isa) > at.sp) {
        outcome = enter_caller(at.fp + rule.offset(isa), rule, at);
      } else {
        // Through a copy, so that the compiler can keep `at` in registers.
        Position moved = at;
        outcome = step_slowly(kAllRegisters, rule, tally.count, trace_.last(tally), moved);
        at = moved;
      }
    }
    if (outcome != Outcome::kRoot) mark_cut(tally);
    trace_.finish(tally, has_lacked_data_ && outcome == Outcome::kRoot);
    return outcome;
  }

  // Wrong unwind data leads to a word that is no return address, and so to no frame at all.
  [[gnu::always_inline]] void mark_cut(Trace::Tally& tally) {
    Frame& last = trace_.last(tally);
    if (last.is_outside_modules() && tally.count != exact_depth_ &&
        !follows_call(last.address() + 1)) {
      last = Frame::cut();
    } else {
      trace_.push(tally, Frame::cut());
    }
  }

  [[gnu::noinline]] bool follows_call(std::uint64_t address) {
    return recovery::LiveFrame{isa, memory_of(process_), recovered_}
        .call_before(address)
        .has_value();
  }

  // Crosses the frames that earlier walks have seen, and stops before one that is new or unusual.
  // Returns whether it reached the root. `code` is a module that this walk has found loaded.
  [[gnu::always_inline]] bool take_shortcuts(const Code& code, Position& at, Trace::Tally& tally) {
    Trace& trace = trace_;
    Process& process = process_;
    Shortcuts& shortcuts = *shortcuts_;
    for (Shortcuts::Place* place = shortcuts.at(at.sp);;) {
      if (isa.wrap(at.pc + 1) == 0 || tally.count >= Trace::kInner) return false;
      const Shortcuts::Entry* entry = shortcuts.find(at.pc);
      if (!entry) return false;
      if constexpr (ReadsOwnStack<Process>) {
        if (entry->traits() == Shortcuts::kPlain && take_plain_shortcuts(entry, place, at, tally))
          continue;
      }
      if ((entry->traits() & Shortcuts::kUnloadable) && !code.has(at.pc, entry->frame))
        return false;
      keep_stack_pointer(tally.count, at.sp);
      if (entry->traits() & Shortcuts::kRoot) {
        trace.push_inner(tally, entry->frame);
        return true;
      }
      const bool is_from_fp = (entry->traits() & Shortcuts::kFromFramePointer) != 0;
      const std::uint64_t gap = kHasLink ? entry->gap : 0;
      const std::uint64_t return_top =
          shortcuts.pass(place, (is_from_fp ? at.fp : at.sp) + entry->offset, gap);
      if (is_from_fp && return_top <= at.sp) return false;
      if (!step_to(process, return_top, gap, -entry->frame_pointer_word, at)) return false;
      trace.push_inner(tally, entry->frame);
    }
  }

  // Most frames pass through here. One comparison covers all reads of a frame, and only the last
  // frame pointer that was saved is read. Returns whether it has crossed a frame.
  [[gnu::always_inline]] bool take_plain_shortcuts(const Shortcuts::Entry* entry,
                                                   Shortcuts::Place*& place, Position& at,
                                                   Trace::Tally& tally) {
    Trace& trace = trace_;
    Shortcuts& shortcuts = *shortcuts_;
    // Each frame has at least a word, so this also keeps the count within Trace::kInner.
    const std::uint64_t room = Trace::kInner - tally.count;
    const std::uint64_t end = std::min(process_.readable_end(at.sp), at.sp + room * isa.word_size);
    std::uint64_t return_address = isa.wrap(at.pc + 1);
    std::uint64_t sp = at.sp;
    std::uint64_t saved_fp_at = 0;
    for (; entry; entry = shortcuts.find_plain(return_address)) {
      if (sp + entry->offset > end) break;
      const std::uint64_t gap = kHasLink ? entry->gap : 0;
      const std::uint64_t return_top = shortcuts.pass(place, sp + entry->offset, gap);
      if constexpr (KeepsStackPointers<Process>)
        process_.stack_pointers().set_inner(tally.count, sp);
      const std::int64_t word = entry->frame_pointer_word;
      saved_fp_at = word != 0 ? return_top + word * isa.word_size : saved_fp_at;
      return_address = isa.strip(Process::read_unchecked(return_top - isa.word_size));
      sp = return_top + gap;
      trace.push_inner(tally, entry->frame);
    }
    if (sp == at.sp) return false;
    at = {isa.wrap(return_address - 1), sp,
          saved_fp_at != 0 ? Process::read_unchecked(saved_fp_at) : at.fp};
    return true;
  }

  [[gnu::always_inline]] void keep_stack_pointer(std::size_t index, std::uint64_t sp) {
    if constexpr (KeepsStackPointers<Process>) process_.stack_pointers().set(index, sp);
  }

  // Offers a frame to the target's runtime, whose frames then follow those of `before`. It works on
  // copies, so that the compiler can keep the walk's state in registers.
  [[gnu::always_inline]] bool try_to_cross(Frame frame, Trace::Tally before, Position& at,
                                           Trace::Tally& tally, Outcome& outcome) {
    Position moved = at;
    const std::optional<Outcome> crossed = cross(frame, moved, before);
    if (!crossed) return false;
    at = moved;
    tally = before;
    outcome = *crossed;
    return true;
  }

  [[gnu::noinline]] std::optional<Outcome> cross(Frame frame, Position& at, Trace::Tally& tally) {
    const std::size_t first = tally.count;
    const std::uint64_t sp = at.sp;
    const Registers* interrupted = first + 1 == exact_depth_ ? registers_ : nullptr;
    const Crossing crossing = {at, frame, interrupted, memory_of(process_), trace_, tally};
    std::optional<Outcome> outcome;
    if (frame.is_outside_modules()) {
      outcome = process_.cross(crossing);
    } else if constexpr (CrossesBareCode<Process>) {
      outcome = process_.cross_bare_code(crossing);
    }
    for (std::size_t index = first; index < tally.count; ++index) keep_stack_pointer(index, sp);
    return outcome;
  }

  // Empty if the address is in no module.
  Code find_code(std::uint64_t pc) {
    Code code;
    return process_.find_code(pc, code) ? code : Code();
  }

  bool ask_for_row(const dwarf::Site& site, dwarf::Row& row) {
    if constexpr (FindsRowsBySite<Process>) {
      return process_.find_row(site, row);
    } else {
      return process_.find_row(site.pc, row);
    }
  }

  // A signal handler returns to the first byte of a trampoline. A caller's pc is the byte before
  // its return address, which the trampoline's unwind data may not cover.
  bool find_row(std::uint64_t pc, std::uint64_t sp, std::size_t depth, dwarf::Row& row) {
    return ask_for_row({pc, sp, depth == exact_depth_}, row) ||
           (ask_for_row({pc + 1, sp, true}, row) && row.is_signal_frame);
  }

  // A function that has made a call has saved its link register. Some assembly fails to say so, as
  // glibc's lazy binding on RISC-V does. Other assembly counts its pushes with the wrong sign, as
  // glibc's strchr for i386 does.
  bool is_credible(const dwarf::Row& row, std::size_t depth) const {
    if (row.is_signal_frame) return true;
    if constexpr (kHasLink) {
      return depth == exact_depth_ || row.return_column != isa.link_register ||
             row.registers[isa.link_register].kind != dwarf::RegisterRule::kUnchanged;
    } else {
      const dwarf::RegisterRule& saved = row.registers[row.return_column];
      return row.cfa.base != isa.stack_pointer ||
             saved.kind != dwarf::RegisterRule::kSavedAtOffset ||
             row.cfa.offset + saved.operand >= 0;
    }
  }

  [[gnu::noinline]] Rule learn_rule(std::uint64_t pc, std::uint64_t sp, std::uint64_t fp,
                                    std::size_t depth, Frame frame) {
    dwarf::Row row;
    const bool is_usable = find_row(pc, sp, depth, row) && is_credible(row, depth);
    Rule rule = is_usable ? dwarf::compact(isa, row) : Rule(Rule::kNoData);
    if (process_.is_root(pc, 0)) rule = Rule(Rule::kRoot);
    if (is_misleading(rule, {pc, sp, fp}, depth, frame)) rule = Rule(Rule::kNoData);
    cache_.insert(frame.module(), frame.offset(), rule);
    return rule;
  }

  // Assembly often pushes without telling its unwind data, as glibc's memcpy for i386 does. Then
  // the data leads to a word that no call has left, and the instructions lead to the caller.
  bool is_misleading(Rule rule, const Position& at, std::size_t depth, Frame frame) {
    // Such code is a leaf, or nearly so.
    constexpr std::size_t kCheckedFrames = 3;
    Position told = at;
    if (depth >= exact_depth_ + kCheckedFrames || rule.kind() != Rule::kFromStackPointer ||
        enter_caller(at.sp + rule.offset(isa), rule, told) != Outcome::kStepped) {
      return false;
    }
    const std::uint64_t word = isa.wrap(told.pc + 1);
    if (has_met(told.pc, at.pc)) return false;
    // Outside known functions it may be a call in generated code, or data that looks like one.
    const bool looks_called = follows_call(word);
    if (looks_called ? has_row(told.pc, at.pc) : is_planted(word, at.pc)) return false;
    Registers caller;
    if (recover_caller(depth, frame, at, caller).outcome != Outcome::kStepped) return false;
    const std::uint64_t found = caller[isa.program_counter];
    return follows_call(found) && (!looks_called || has_row(found - 1, at.pc));
  }

  // Whether some module's unwind data covers this place.
  [[gnu::noinline]] bool has_row(std::uint64_t pc, std::uint64_t callee_pc) {
    dwarf::Row row;
    const bool is_covered = find_code(pc).size != 0 && find_row(pc, 0, 0, row);
    find_code(callee_pc);  // the walk expects the target to be in that module still
    return is_covered;
  }

  // Whether an earlier walk has passed this place. That is quicker to learn than what its code is.
  bool has_met(std::uint64_t pc, std::uint64_t callee_pc) {
    const Code code = find_code(pc);
    find_code(callee_pc);  // the walk expects the target to be in that module still
    Rule rule(Rule::kNoData);
    return code.size != 0 &&
           cache_.find(code.module, static_cast<std::uint32_t>(pc - code.start), rule) &&
           rule.kind() != Rule::kNoData;
  }

  // Leaves `at` as it is if it fails.
  [[gnu::always_inline]] static bool step_to(Process& process, std::uint64_t return_top,
                                             std::uint64_t gap, std::uint64_t frame_pointer_slot,
                                             Position& at) {
    std::uint64_t return_address = 0;
    if (!process.read(return_top - isa.word_size, return_address)) return false;
    std::uint64_t fp = at.fp;
    if (frame_pointer_slot != 0) {
      const std::uint64_t slot = return_top - frame_pointer_slot * isa.word_size;
      if (!was_popped(slot, at.sp) && !process.read(slot, fp)) return false;
    }
    at = {isa.wrap(isa.strip(return_address) - 1), return_top + gap, fp};
    return true;
  }

  [[gnu::always_inline]] Outcome enter_caller(std::uint64_t return_top, Rule rule, Position& at) {
    return step_to(process_, return_top, rule.gap(isa), rule.frame_pointer_slot(), at)
               ? Outcome::kStepped
               : Outcome::kUnreadable;
  }

  [[gnu::noinline]] Outcome step_slowly(bool all_registers, Rule rule, std::size_t depth,
                                        Frame& frame, Position& at) {
    if constexpr (FindsGeneratedRows<Process>) {
      dwarf::Row row;
      if (frame.is_outside_modules() &&
          process_.find_generated_row({at.pc, at.sp, depth == exact_depth_}, row)) {
        return interpret(row, depth, frame, at);
      }
    }
    const std::uint64_t old_sp = at.sp;
    Outcome outcome = Outcome::kStepped;
    if (rule.kind() == Rule::kNoData) {
      outcome = step_without_data(depth, frame, at);
    } else if (all_registers || rule.kind() == Rule::kComplex) {
      dwarf::Row row;
      outcome =
          find_row(at.pc, at.sp, depth, row) ? interpret(row, depth, frame, at) : Outcome::kBadRule;
    } else if (rule.kind() == Rule::kRealigned) {
      std::uint64_t cfa = 0;
      if (!process_.read(at.fp - rule.offset(isa), cfa) || !process_.read(at.fp, at.fp)) {
        return Outcome::kUnreadable;
      }
      outcome = enter_caller(cfa, rule, at);
    } else {
      outcome = enter_caller(at.fp + rule.offset(isa), rule, at);
    }
    const bool switched = outcome == Outcome::kStepped && at.sp <= old_sp;
    return switched && ++stack_switches_ > kMaxStackSwitches ? Outcome::kEndless : outcome;
  }

  // Makes `recovered_` hold what is known of a frame's registers.
  void load_registers(std::size_t depth, const Position& at) {
    // The other registers are known only if the step before this one recovered them.
    const bool follows = registers_ == &recovered_ ? recovered_depth_ == depth : depth == 1;
    if (!follows) {
      recovered_ = Registers{};
      recovered_.set(isa.program_counter, at.pc + 1);
      recovered_.set(isa.frame_pointer, at.fp);
    } else if (registers_ != &recovered_) {
      recovered_ = *registers_;
    }
    registers_ = &recovered_;
    recovered_depth_ = depth;
    recovered_.set(isa.stack_pointer, at.sp);
  }

  // Takes `recovered_` as the registers of the next frame.
  void enter_recovered(bool is_interrupted, Position& at) {
    ++recovered_depth_;
    at = {isa.wrap(recovered_[isa.program_counter] - !is_interrupted),
          recovered_[isa.stack_pointer], recovered_[isa.frame_pointer]};
  }

  Outcome interpret(const dwarf::Row& row, std::size_t depth, Frame& frame, Position& at) {
    load_registers(depth, at);
    const Outcome outcome = dwarf::step(isa, row, memory_of(process_), recovered_);
    if (outcome != Outcome::kStepped) return outcome;
    if (row.is_signal_frame) {
      // No call led here: the handler returns to the trampoline's first instruction.
      if (depth != exact_depth_) frame = Frame(frame.bits() + 1);
      exact_depth_ = depth + 1;
    }
    enter_recovered(row.is_signal_frame, at);
    return outcome;
  }

  recovery::Step recover_caller(std::size_t depth, Frame frame, const Position& at,
                                Registers& caller) {
    process_.distrust();
    load_registers(depth, at);
    const Memory memory = memory_of(process_);
    return recovery::step({isa, memory, recovered_}, {at.pc, at.sp, depth == exact_depth_}, frame,
                          cache_.layouts(), caller);
  }

  [[gnu::noinline]] Outcome step_without_data(std::size_t depth, Frame& frame, Position& at) {
    if (process_.is_root(at.pc, at.sp)) return Outcome::kRoot;
    const dwarf::Site site = {at.pc, at.sp, depth == exact_depth_};
    Registers caller;
    const recovery::Step step = recover_caller(depth, frame, at, caller);
    has_lacked_data_ = true;
    if (step.outcome != Outcome::kStepped) {
      return step.may_guess ? guess_caller(site, depth, frame, at) : step.outcome;
    }
    const std::uint64_t return_address = caller[isa.program_counter];
    if (return_address < recovery::kLowestCode) return Outcome::kNoCaller;
    if (step.is_suspect && !is_planted(return_address, at.pc)) return Outcome::kNoCaller;
    recovered_ = caller;
    enter_recovered(false, at);
    return Outcome::kStepped;
  }

  // Whether this is the return address of a signal handler or a coroutine, which no call has left.
  [[gnu::noinline]] bool is_planted(std::uint64_t return_address, std::uint64_t callee_pc) {
    const dwarf::Site site = {return_address - 1};
    dwarf::Row row;
    const bool is_in_module = find_code(site.pc).size != 0;
    const bool is_root = is_in_module && process_.is_root(site.pc, 0);
    if (!is_in_module || !find_row(site.pc, 0, 0, row))
      isa.guess_row(memory_of(process_), site, row);
    find_code(callee_pc);  // the walk expects the target to be in that module still
    return is_root || row.is_signal_frame;
  }

  [[gnu::noinline]] Outcome guess_caller(const dwarf::Site& site, std::size_t depth, Frame& frame,
                                         Position& at) {
    dwarf::Row row;
    const Guess guess = isa.guess_row(memory_of(process_), site, row);
    const Outcome outcome =
        guess == Guess::kFrameRecord ? follow_frame_record(at) : interpret(row, depth, frame, at);
    is_stack_pointer_guessed_ = guess != Guess::kExact;
    // A return address this low shows that the guess was wrong. A zero must not pass for the root.
    const bool is_code = isa.wrap(at.pc + 1) >= recovery::kLowestCode;
    return outcome == Outcome::kStepped && !is_code ? Outcome::kNoCaller : outcome;
  }

  Outcome follow_frame_record(Position& at) {
    if (at.fp < at.sp || at.fp % isa.word_size != 0) return Outcome::kNoCaller;
    return enter_caller(at.fp + isa.frame_record_end * isa.word_size,
                        Rule(Rule::kNoData, 0, kFrameRecordSlot), at);
  }

  // A frame record does not say how large its frame's gap is. But the frame pointer now points to
  // the caller's record, and the caller's rule says how far below that its stack pointer is.
  static void mend_stack_pointer(Rule rule, Position& at) {
    constexpr std::uint64_t kLargestGap = 1 << 20;
    const std::uint64_t sp = at.fp + isa.frame_record_end * isa.word_size - rule.offset(isa);
    if (rule.kind() == Rule::kFromStackPointer && rule.frame_pointer_slot() == kFrameRecordSlot &&
        sp - at.sp <= kLargestGap) {
      at.sp = sp;
    }
  }

  Process& process_;
  RuleCache& cache_;
  Trace& trace_;
  Shortcuts* shortcuts_;
  std::size_t most_frames_ = kMaxFrames;
  const Registers* registers_ = nullptr;  // the walk's first registers, or else `recovered_`
  Registers recovered_;
  std::size_t recovered_depth_ = 0;  // the frame that `recovered_` belongs to, counted from 1
  std::size_t exact_depth_ = 0;      // the latest frame that was interrupted, not calling
  unsigned stack_switches_ = 0;
  bool is_stack_pointer_guessed_ = false;  // by the latest step
  bool has_lacked_data_ = false;
};

}  // namespace sonde::unwind
