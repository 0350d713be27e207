#pragma once

#include <concepts>
#include <cstdint>

#include "unwind/dwarf/step.h"
#include "unwind/rule_cache.h"
#include "unwind/shortcuts.h"
#include "unwind/trace.h"
#include "unwind/x86/frameless.h"

namespace sonde::unwind {

// For a target that needs more than the address to find unwind data. A row that holds for one frame
// alone must be too complex for a Rule, or it would be cached.
template <typename T>
concept FindsRowsBySite = requires(T& target, const dwarf::Site& site, dwarf::Row& row) {
  { target.find_row(site, row) } -> std::same_as<bool>;
};

// The process whose stack is walked.
template <typename T>
concept Target =
    requires(T& target, std::uint64_t address, std::uint64_t& word, Code& code, dwarf::Row& row) {
      // Reads one word, or refuses. It never faults.
      { target.read(address, word) } -> std::same_as<bool>;
      // Finds the module that holds an address.
      { target.find_code(address, code) } -> std::same_as<bool>;
      // Finds the unwind data for an address in the module that was found last.
      requires FindsRowsBySite<T> || std::same_as<decltype(target.find_row(address, row)), bool>;
      // Whether a frame at this pc and stack pointer is known to be outermost, whatever its data
      // says.
      { target.is_root(address, address) } -> std::same_as<bool>;
      // Says that addresses from here on are guesses.
      { target.distrust() };
    };

// Walks one stack. It follows only pc, stack pointer and frame pointer, by cached rules; if some
// frame turns out to need another register, it starts again and recovers them all.
template <const Isa& isa, Target Process>
class Walker {
 public:
  static constexpr std::size_t kMaxFrames = 1 << 24;
  static constexpr unsigned kMaxStackSwitches = 256;

  Walker(Process& process, RuleCache& cache, Trace& trace, Shortcuts* shortcuts = nullptr)
      : process_(process), cache_(cache), trace_(trace), shortcuts_(shortcuts) {}

  // `start` holds at least pc, stack pointer and frame pointer. Unless the result is kRoot, the
  // trace ends in Frame::cut().
  Outcome walk(const Registers& start) {
    Outcome outcome = walk_with<false>(start);
    if (outcome == Outcome::kUnknownRegister) outcome = walk_with<true>(start);
    return outcome;
  }

 private:
  template <bool kAllRegisters>
  Outcome walk_with(const Registers& start) {
    registers_ = &start;
    exact_depth_ = 1;
    stack_switches_ = 0;
    Position at = {start[isa.program_counter], start[isa.stack_pointer], start[isa.frame_pointer]};
    Trace::Tally tally;
    Code code;
    Outcome outcome = Outcome::kStepped;
    while (outcome == Outcome::kStepped) {
      if (!kAllRegisters && shortcuts_) take_shortcuts(at, tally);
      if (at.pc - code.start >= code.size) code = find_code(at.pc);
      const auto offset = static_cast<std::uint32_t>(at.pc - code.start);
      Rule rule(Rule::kNoData);
      if (code.size == 0) [[unlikely]] {
        // A return address of zero is the usual mark of an outermost frame.
        if (tally.count > 0 && at.pc == isa.wrap(-1)) {
          outcome = Outcome::kRoot;
          break;
        }
        trace_.push(tally, Frame::outside_modules(at.pc));
      } else {
        trace_.push(tally, Frame::in_module(code.module, offset));
        if (!cache_.find(code.module, offset, rule)) [[unlikely]] {
          rule = learn_rule(at.pc, at.sp, tally.count, code.module, offset);
        }
        if (shortcuts_ && code.is_permanent) shortcuts_->add(at, trace_.last(tally), rule);
      }

      if (!kAllRegisters && rule.kind() == Rule::kFromStackPointer) [[likely]] {
        outcome = enter_caller(at.sp + rule.offset(), rule, at);
      } else if (rule.kind() == Rule::kRoot) {
        outcome = Outcome::kRoot;
      } else if (tally.count >= kMaxFrames) {
        outcome = Outcome::kEndless;
      } else if (!kAllRegisters && rule.kind() == Rule::kFromFramePointer &&
                 at.fp + rule.offset() > at.sp) {
        outcome = enter_caller(at.fp + rule.offset(), rule, at);
      } else {
        // Through a copy, so that the compiler can keep `at` in registers.
        Position moved = at;
        outcome = step_slowly(kAllRegisters, rule, tally.count, trace_.last(tally), moved);
        at = moved;
      }
    }
    if (outcome != Outcome::kRoot) trace_.push(tally, Frame::cut());
    trace_.finish(tally);
    return outcome;
  }

  // Stops before the first frame that is new or in any way unusual.
  [[gnu::always_inline]] void take_shortcuts(Position& at, Trace::Tally& tally) {
    Trace& trace = trace_;
    Process& process = process_;
    const Shortcuts::Entry* entry = &shortcuts_->at(at.sp);
    for (; entry->pc == at.pc && at.pc != 0 && tally.count < Trace::kInner; entry = entry->caller) {
      std::uint64_t cfa = at.sp + entry->cfa_offset;
      if (entry->is_from_frame_pointer) [[unlikely]] {
        cfa = at.fp + entry->cfa_offset;
        if (cfa <= at.sp) return;
      }
      if (!step_to(process, cfa, entry->frame_pointer_slot, at)) return;
      trace.push_inner(tally, entry->frame);
    }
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

  // A handler returns to the first byte of a trampoline, whose data may not cover the byte before.
  bool find_row(std::uint64_t pc, std::uint64_t sp, std::size_t depth, dwarf::Row& row) {
    return ask_for_row({pc, sp, depth == exact_depth_}, row) ||
           (ask_for_row({pc + 1, sp, true}, row) && row.is_signal_frame);
  }

  [[gnu::noinline]] Rule learn_rule(std::uint64_t pc, std::uint64_t sp, std::size_t depth,
                                    std::uint32_t module, std::uint32_t offset) {
    dwarf::Row row;
    Rule rule = find_row(pc, sp, depth, row) ? dwarf::compact(isa, row) : Rule(Rule::kNoData);
    if (process_.is_root(pc, 0)) rule = Rule(Rule::kRoot);
    cache_.insert(module, offset, rule);
    return rule;
  }

  // Leaves `at` as it is if it fails.
  [[gnu::always_inline]] static bool step_to(Process& process, std::uint64_t cfa,
                                             std::uint64_t frame_pointer_slot, Position& at) {
    std::uint64_t return_address = 0;
    if (!process.read(cfa - isa.word_size, return_address)) return false;
    std::uint64_t fp = at.fp;
    if (frame_pointer_slot != 0) {
      const std::uint64_t slot = cfa - frame_pointer_slot * isa.word_size;
      if (!was_popped(slot, at.sp) && !process.read(slot, fp)) return false;
    }
    at = {isa.wrap(return_address - 1), cfa, fp};
    return true;
  }

  [[gnu::always_inline]] Outcome enter_caller(std::uint64_t cfa, Rule rule, Position& at) {
    return step_to(process_, cfa, rule.frame_pointer_slot(), at) ? Outcome::kStepped
                                                                 : Outcome::kUnreadable;
  }

  [[gnu::noinline]] Outcome step_slowly(bool all_registers, Rule rule, std::size_t depth,
                                        Frame& frame, Position& at) {
    const std::uint64_t old_sp = at.sp;
    Outcome outcome = Outcome::kStepped;
    if (rule.kind() == Rule::kNoData) {
      outcome = guess_caller(depth == exact_depth_, at);
    } else if (all_registers || rule.kind() == Rule::kComplex) {
      outcome = interpret(depth, frame, at);
    } else if (rule.kind() == Rule::kRealigned) {
      std::uint64_t cfa = 0;
      if (!process_.read(at.fp - rule.offset(), cfa) || !process_.read(at.fp, at.fp)) {
        return Outcome::kUnreadable;
      }
      outcome = enter_caller(cfa, rule, at);
    } else {
      outcome = enter_caller(at.fp + rule.offset(), rule, at);
    }
    const bool switched = outcome == Outcome::kStepped && at.sp <= old_sp;
    return switched && ++stack_switches_ > kMaxStackSwitches ? Outcome::kEndless : outcome;
  }

  Outcome interpret(std::size_t depth, Frame& frame, Position& at) {
    dwarf::Row row;
    if (!find_row(at.pc, at.sp, depth, row)) return Outcome::kBadRule;
    // The other registers are known only if the step before this one recovered them.
    const bool follows = registers_ == &recovered_ ? recovered_depth_ == depth : depth == 1;
    if (!follows) {
      recovered_ = Registers{};
      recovered_.set(isa.program_counter, at.pc + 1);
      recovered_.set(isa.stack_pointer, at.sp);
      recovered_.set(isa.frame_pointer, at.fp);
    } else if (registers_ != &recovered_) {
      recovered_ = *registers_;
    }
    registers_ = &recovered_;
    recovered_depth_ = depth + 1;

    const Memory memory = {[](void* process, std::uint64_t address, std::uint64_t& word) {
                             return static_cast<Process*>(process)->read(address, word);
                           },
                           &process_};
    const Outcome outcome = dwarf::step(isa, row, memory, recovered_);
    if (outcome != Outcome::kStepped) return outcome;
    if (row.is_signal_frame) {
      // No call led here: the handler returns to the trampoline's first instruction.
      if (depth != exact_depth_) frame = Frame(frame.bits() + 1);
      exact_depth_ = depth + 1;
    }
    at = {isa.wrap(recovered_[isa.program_counter] - !row.is_signal_frame),
          recovered_[isa.stack_pointer], recovered_[isa.frame_pointer]};
    return outcome;
  }

  // For code without unwind data.
  Outcome guess_caller(bool is_interrupted, Position& at) {
    if (process_.is_root(at.pc, at.sp)) return Outcome::kRoot;
    process_.distrust();
    constexpr std::uint64_t kWord = isa.word_size;
    const int words = is_interrupted ? words_above_return_address(at.pc) : x86::kHasFrame;
    Outcome outcome = Outcome::kNoFramePointer;
    if (words != x86::kHasFrame) {
      outcome = enter_caller(at.sp + (words + 1) * kWord, Rule(Rule::kNoData), at);
    } else if (at.fp >= at.sp && at.fp % kWord == 0) {
      outcome = enter_caller(at.fp + 2 * kWord, Rule(Rule::kNoData, 0, 2), at);
    }
    // No code lies this low, so the frame pointer was none; and a zero here marks no root.
    constexpr std::uint64_t kLowestCode = 0x10000;
    const bool is_code = isa.wrap(at.pc + 1) >= kLowestCode;
    return outcome == Outcome::kStepped && !is_code ? Outcome::kNoFramePointer : outcome;
  }

  int words_above_return_address(std::uint64_t pc) {
    std::uint64_t before = 0;
    std::uint64_t here = 0;
    if (!process_.read(pc, here)) return x86::kHasFrame;
    if (!process_.read(pc - 2, before)) before = 0;
    return x86::words_above_return_address(before, here);
  }

  Process& process_;
  RuleCache& cache_;
  Trace& trace_;
  Shortcuts* const shortcuts_;
  const Registers* registers_ = nullptr;  // the walk's first registers, or else `recovered_`
  Registers recovered_;
  std::size_t recovered_depth_ = 0;  // the frame that `recovered_` belongs to, counted from 1
  std::size_t exact_depth_ = 0;      // the latest frame that was interrupted, not calling
  unsigned stack_switches_ = 0;
};

}  // namespace sonde::unwind
