// A made-up runtime, whose frames go the way of each engine from the native walk to the profile.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "collector/stack_sender.h"
#include "ingest/stack_interner.h"
#include "record/preload/arena_reader.h"
#include "record/preload/shared_arena.h"
#include "runtime/mixer.h"
#include "unwind/walker.h"
#include "unwind/x86/isa.h"

namespace sonde::record {
namespace {

using Names = std::vector<std::string>;
using unwind::Frame;

constexpr const unwind::Isa& kIsa = unwind::kX86_64;
constexpr std::uint64_t kCodeStart = 0x400000;
constexpr std::uint32_t kFunctions = 4;

// Native code that keeps frame pointers, and a runtime that leaves a marker among the locals of
// each native frame that runs its functions.
struct FakeProgram {
  struct Call {
    std::uint64_t marker;
    Frame frame;
  };

  // Each number makes one native frame, and says how many frames of the runtime it runs.
  explicit FakeProgram(const std::vector<std::uint8_t>& plan) {
    for (const std::uint8_t step : plan) {
      memory[sp -= 8] = pc + 1;
      memory[sp -= 8] = fp;
      fp = sp;
      sp -= 16 + step / 4 * 16;
      pc = kCodeStart + 1 + step;
      truth.push_back(std::to_string(1 + step));
      for (std::uint32_t function = 0; function < step % kFunctions; ++function) {
        calls.insert(calls.begin(), {step % 2 ? sp : fp - 8, Frame::of_runtime(function, step)});
        truth.push_back("f" + std::to_string(function) + ":" + std::to_string(step));
      }
    }
  }

  bool read(std::uint64_t address, std::uint64_t& word) {
    word = memory[address];
    return true;
  }
  static bool find_code(std::uint64_t /*address*/, unwind::Code& code) {
    code = {kCodeStart, 0x1000, 1};
    return true;
  }
  static bool find_row(std::uint64_t /*address*/, unwind::dwarf::Row& row) {
    using unwind::dwarf::RegisterRule;
    row.cfa = {.base = kIsa.frame_pointer, .offset = 16};
    row.return_column = kIsa.program_counter;
    row.registers[kIsa.program_counter] = {RegisterRule::kSavedAtOffset, -8};
    row.registers[kIsa.frame_pointer] = {RegisterRule::kSavedAtOffset, -16};
    return true;
  }
  static bool is_root(std::uint64_t pc, std::uint64_t /*sp*/) { return pc == kCodeStart; }
  void distrust() {}

  bool add_frames(runtime::Mixer& mixer) const {
    for (const Call& call : calls) {
      mixer.take(mixer.find_owner(call.marker));
      mixer.add(call.frame);
    }
    return !calls.empty();
  }

  std::uint64_t pc = kCodeStart;
  std::uint64_t sp = 0x7f000000;
  std::uint64_t fp = 0;
  std::map<std::uint64_t, std::uint64_t> memory;
  std::vector<Call> calls;  // the innermost first
  Names truth = {"0"};      // from the root
};

class FakeThread {
 public:
  FakeThread() {
    frames_.define_module(1, code_.module({.path = "program"}), 0);
    const model::ModuleId script = code_.module({.path = "script"});
    for (std::uint32_t number = 0; number < kFunctions; ++number) {
      const std::string name = "f" + std::to_string(number);
      frames_.define_function(number,
                              code_.function({.name = name, .signature = name, .module = script}));
    }
    stream_.open(arena_.arena());
    sender_.open(1);
  }

  // Returns what the stack must be.
  Names walk(const std::vector<std::uint8_t>& plan) {
    unwind::WithStackPointers<FakeProgram> program(stack_pointers_, plan);
    unwind::Registers registers;
    registers.set(kIsa.program_counter, program.pc);
    registers.set(kIsa.stack_pointer, program.sp);
    registers.set(kIsa.frame_pointer, program.fp);
    unwind::Walker<kIsa, decltype(program)>(program, rules_, native_).walk(registers);
    walked_ = &runtime::mix(program, native_, &stack_pointers_, mixed_);
    return program.truth;
  }

  Names through_kernel_engine() { return names_of(direct_.intern(*walked_, frames_, code_)); }

  Names through_preload_engine() {
    const std::uint32_t slot = sender_.send(*walked_, stream_, [] { return 0; });
    reader_.read(1, [&](const RawRecord& raw) {
      wire::StackFrames record;
      RC_ASSERT(raw.copy_to(record));
      slots_[record.slot] =
          received_.replace_from(record.depth, raw.bytes.substr(sizeof record), frames_, code_);
    });
    return names_of(slots_.at(slot));
  }

 private:
  Names names_of(model::StackId stack) const {
    Names names;
    for (; stack; stack = profile_.stacks[stack].caller) {
      const model::LocationId location = profile_.stacks[stack].location;
      const auto frames = profile_.frames_of(location);
      names.push_back(frames.empty() ? std::to_string(profile_.locations[location].address)
                                     : profile_.functions[frames[0].function].name + ":" +
                                           std::to_string(frames[0].line));
    }
    std::ranges::reverse(names);
    return names;
  }

  unwind::RuleCache rules_;
  unwind::Trace native_;
  unwind::StackPointers stack_pointers_;
  unwind::Trace mixed_;
  const unwind::Trace* walked_ = nullptr;

  const SharedArena arena_{Settings(), ""};
  wire::Stream stream_;
  collector::StackSender sender_{};
  ArenaReader reader_{arena_.arena()};
  std::map<std::uint32_t, model::StackId> slots_;

  model::Profile profile_;
  ingest::CodeTables code_{profile_};
  ingest::FrameDecoder frames_;
  ingest::StackInterner direct_;
  ingest::StackInterner received_;
};

RC_GTEST_PROP(MixedStacks, AreTheSameThroughBothEngines, ()) {
  const auto thread = std::make_unique<FakeThread>();
  std::vector<std::uint8_t> plan;
  for (int sample = 0; sample < 5; ++sample) {
    // Each stack starts like the one before it, as a thread's do.
    plan.resize(*rc::gen::inRange<std::size_t>(0, plan.size() + 1));
    for (const std::uint8_t step : *rc::gen::arbitrary<std::vector<std::uint8_t>>()) {
      plan.push_back(step);
    }
    const Names truth = thread->walk(plan);
    RC_ASSERT(thread->through_kernel_engine() == truth);
    RC_ASSERT(thread->through_preload_engine() == truth);
  }
}

}  // namespace
}  // namespace sonde::record
