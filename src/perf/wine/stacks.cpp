#include "perf/wine/stacks.h"

#include "perf/wine/call_check.h"
#include "unwind/x86/isa.h"

namespace sonde::perf::wine {
namespace {

using unwind::Frame;

ThreadState& state_of(SampledThread& thread) {
  if (!thread.wine) thread.wine = std::make_unique<ThreadState>();
  return *thread.wine;
}

}  // namespace

Part::Part(const unwind::Trace& trace, const std::optional<Exit>& at) : exit(at) {
  for (std::size_t depth = trace.size(); depth-- > 0;) frames.push_back(trace.from_root(depth));
  if (exit && frames.back() == Frame::cut()) frames.pop_back();
}

void Part::append(const Part& outer) {
  frames.insert(frames.end(), outer.frames.begin(), outer.frames.end());
  exit = outer.exit;
}

Stacks::Stacks(CodeFinder& finder, SampledThread& thread, const Sample& sample, Walk walk)
    : finder_(finder),
      thread_(thread),
      state_(state_of(thread)),
      copy_{*sample.isa, sample.stack_pointer(), sample.stack},
      running_(finder.host(), thread, *sample.isa),
      walk_(std::move(walk)) {}

Frames Stacks::complete(Part first) {
  // In the WoW64 mode, a callback to 32-bit code keeps the registers of its cause.
  if (first.ends_at(Switch::kCallback) && !thread_.process->wine.is_wow64) {
    running_.find_by_stack(copy_.start);
    running_.note_causes_of_callbacks();
  }
  leave_callbacks(first, copy_);
  if (!first.exit) return std::move(first.frames);
  Frames callers = first.exit->kind == Switch::kDispatcher ? leave_dispatcher(*first.exit)
                   : first.exit->kind == Switch::kWow64    ? leave_wow64()
                                                           : Frames();
  if (callers.empty()) callers.push_back(Frame::cut());
  first.frames.insert(first.frames.end(), callers.begin(), callers.end());
  return std::move(first.frames);
}

Frames Stacks::leave_dispatcher(const Exit& dispatcher) {
  const std::optional<Call> call = find_dispatched_call(dispatcher);
  if (!call) return {};
  running_.find_by_stack(call->stack_pointer);
  Frames callers = find_callers(*call);
  // A dispatcher starts and ends on the Windows stack, where any words may pass for a call.
  if (!callers.empty() || dispatcher.is_interrupted) return callers;
  const unwind::Frame caller = walk_from(*call, {copy_.isa}).frames.front();
  return {caller, Frame::cut()};
}

Frames Stacks::leave_wow64() {
  running_.find_by_stack(copy_.start);
  const std::optional<Call> call = parse_narrow_context(copy_.from(running_.find_narrow_context()));
  return call ? find_callers(*call) : Frames();
}

void Stacks::leave_callbacks(Part& part, const Excerpt& stack) {
  while (part.exit && part.exit->kind == Switch::kCallback) {
    const std::optional<Call> cause = find_cause(*part.exit, stack);
    if (!cause || cause->stack_pointer <= part.exit->stack_pointer) return;
    part.append(walk_from(*cause, stack));
  }
}

// Only the call's arguments lie between the dispatcher's stack pointer and its frame.
std::optional<Call> Stacks::find_dispatched_call(const Exit& dispatcher) const {
  constexpr std::uint64_t kAlignment = 64;
  constexpr std::uint64_t kMostArgumentBytes = 256;
  for (std::uint64_t frame = (dispatcher.stack_pointer + kAlignment - 1) / kAlignment * kAlignment;
       frame - dispatcher.stack_pointer < kMostArgumentBytes; frame += kAlignment) {
    const std::optional<Call> call = parse_syscall_frame(copy_.isa, copy_.from(frame));
    const Region* region = call ? thread_.process->code.find(call->pc) : nullptr;
    if (region && region->code.file) return call;
  }
  return std::nullopt;
}

// A callback is told of the stack pointer of its cause. In Wine 8 it gets only the address and the
// size of its data, which lies right below that.
std::optional<Call> Stacks::find_cause(const Exit& callback, const Excerpt& stack) const {
  constexpr std::uint64_t kAlignment = 16;
  enum Argument : std::int8_t { kReturnAddress = -1, kData = 1, kSize = 2, kStackPointer = 5 };
  const auto argument = [&](Argument index) {
    return stack.word_at(callback.stack_pointer + std::int64_t{index} * stack.isa.word_size);
  };
  const bool is_told = argument(kReturnAddress) != unwind::pe::kCallbackReturn;
  const std::uint64_t lowest = is_told
                                   ? argument(kStackPointer)
                                   : argument(kData) + static_cast<std::uint32_t>(argument(kSize));
  const auto seen = state_.causes_of_callbacks.lower_bound(lowest);
  if (seen != state_.causes_of_callbacks.end() && seen->first - lowest < (is_told ? 1 : kAlignment))
    return seen->second;
  if (!is_told) return std::nullopt;
  Call call = {argument(kReturnAddress), lowest};
  call.registers.set(stack.isa.program_counter, call.pc);
  call.registers.set(stack.isa.stack_pointer, call.stack_pointer);
  call.registers.set(stack.isa.frame_pointer, callback.frame_pointer);
  return call;
}

Part Stacks::walk_from(const Call& call, const Excerpt& stack) {
  Part part = walk_(
      {.isa = &stack.isa, .registers = call.registers, .stack = stack.from(call.stack_pointer)});
  // The walk has taken the return address for the place of a sample.
  if (!part.frames.empty() && part.frames.front().kind() == Frame::Kind::kInModule &&
      part.frames.front().offset() > 0)
    part.frames.front() = Frame(part.frames.front().bits() - 1);
  return part;
}

Frames Stacks::find_callers(const Call& call) {
  constexpr int kMostSnapshots = 4;
  Frames callers;
  for (int count = 0; count < kMostSnapshots && callers.empty(); ++count) {
    if (const auto snapshot = running_.take_snapshot()) learn_from(*snapshot);
    callers = state_.paths.recall(call, [&](Frame frame) { return finder_.function_of(frame); });
  }
  return callers;
}

void Stacks::learn_from(const RunningThread::Snapshot& snapshot) {
  const auto walk = [&](const unwind::Isa& isa, const RunningThread::Side& side) {
    const Excerpt stack = {isa, side.stack_start, side.stack};
    Part part = walk_from(side.call, stack);
    leave_callbacks(part, stack);
    return part;
  };
  Part part = walk(copy_.isa, snapshot.own);
  if (snapshot.narrow) {
    const Part outer = walk(unwind::kI386, *snapshot.narrow);
    learn(snapshot.narrow->call, outer);
    if (part.ends_at(Switch::kWow64)) part.append(outer);
  }
  learn(snapshot.own.call, part);
}

void Stacks::learn(const Call& call, const Part& part) {
  if (part.exit || part.frames.back() == Frame::cut()) return;
  if (state_.paths.has_seen(call, part.frames) || is_call_path(finder_, thread_, part.frames))
    state_.paths.learn(call, part.frames);
}

}  // namespace sonde::perf::wine
