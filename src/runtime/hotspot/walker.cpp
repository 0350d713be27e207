#include "runtime/hotspot/walker.h"

namespace sonde::runtime::hotspot {
namespace {

using unwind::Frame;

// The slots of an interpreted frame, in words from its frame pointer.
constexpr int kCallerStackPointerSlot = -1;
constexpr int kMethodSlot = -3;

constexpr std::uint64_t kLargestFrame = 1 << 20;
constexpr std::uint64_t kLargestStubFrame = 4096;
constexpr std::uint64_t kLargestArguments = 256 * kWord;
// The stub through which C++ calls Java lies within this much of its return address.
constexpr std::uint64_t kCallStubReach = 256;

}  // namespace

std::uint64_t Walker::word_at(std::uint64_t address) const {
  std::uint64_t word = 0;
  return address % kWord == 0 && is_on_stack(address) && crossing_->stack.read(address, word) ? word
                                                                                              : 0;
}

bool Walker::is_on_stack(std::uint64_t address) const {
  return address - state_.sp < kLargestFrame;
}

bool Walker::is_return_address(std::uint64_t address) {
  Blob blob;
  if (!code_.find_blob(address, blob)) return false;
  // The interpreter pushes its return addresses.
  return blob.info.kind == BlobKind::kInterpreter || follows_call(code_, blob, address) ||
         code_.offset_of_true_pc(blob, address) >= 0;
}

Walker::State Walker::caller_by_shape(FrameShape shape) const {
  const std::uint64_t sp = state_.sp + shape.size;
  return {word_at(sp - kWord), sp,
          shape.has_saved_frame_pointer ? word_at(sp - 2 * kWord) : state_.fp};
}

Walker::State Walker::caller_by_frame_pointer() const {
  return {word_at(state_.fp + kWord), state_.fp + 2 * kWord, word_at(state_.fp)};
}

bool Walker::enter(const State& caller) {
  if (caller.pc == 0 || !is_on_stack(caller.sp)) return false;
  state_ = caller;
  return true;
}

bool Walker::enter_if_plausible(const State& caller) {
  return is_return_address(caller.pc) && enter(caller);
}

// Some slow paths, such as ZGC's barriers, push registers below the frame that is on record.
bool Walker::search_for_caller(std::uint64_t from) {
  constexpr std::uint64_t kMostPushed = 128 * kWord;
  for (std::uint64_t size = from; size < from + kMostPushed; size += kWord) {
    const State caller = caller_by_shape({size, size > kWord});
    // Compiled code calls with its stack aligned, which halves the stale addresses that could pass.
    if (caller.sp % (2 * kWord) == 0 && enter_if_plausible(caller)) return true;
  }
  return false;
}

bool Walker::leave_method(const Blob& blob, bool is_interrupted) {
  std::uint64_t pc = state_.pc;
  const std::int64_t true_pc_at = is_interrupted ? -1 : code_.offset_of_true_pc(blob, pc);
  if (true_pc_at >= 0) pc = word_at(state_.sp + true_pc_at);
  if (pc < blob.code || pc >= blob.end) pc = blob.code;
  // A safepoint stops a method without a call, also after its frame is gone.
  const bool has_called = !is_interrupted && (true_pc_at >= 0 || follows_call(code_, blob, pc));
  Site site;
  if (!code_.find_site(blob, pc - (has_called && pc > blob.code), has_called, site)) return false;
  for (std::size_t index = 0; index < site.count; ++index) add(site.frames[index]);

  const FrameShape shape =
      has_called ? FrameShape{blob.frame_size, true} : shape_before(code_, blob, pc);
  const State caller = caller_by_shape(shape);
  if (enter_if_plausible(caller)) return true;
  Blob outer;
  // The oldest frame that a virtual thread has on this stack returns to a barrier.
  if (code_.find_blob(caller.pc, outer) && outer.info.kind == BlobKind::kStub && enter(caller))
    return true;
  // A method that passes on an exception jumps away when its frame is gone.
  if (is_interrupted && enter_if_plausible(caller_by_shape({}))) return true;
  return search_for_caller(shape.size + kWord);
}

bool Walker::leave_stub(const Blob& blob, const unwind::Registers* interrupted) {
  add_own_frame(blob);
  if (blob.info.kind == BlobKind::kHelperOfVm) return enter(caller_by_shape({}));
  const State by_frame_pointer = caller_by_frame_pointer();
  if (!interrupted) {
    if (state_.pc == vm_.call_stub_return) return enter(by_frame_pointer);
    const bool is_sized = blob.frame_size != 0;
    if (is_sized && code_.holds(caller_by_shape({blob.frame_size, true}).pc))
      return enter(caller_by_shape({blob.frame_size, true}));
    // What lay beyond a barrier is in the Java heap.
    if (!is_sized && !follows_call(code_, blob, state_.pc)) add(Frame::omitted());
    return enter(by_frame_pointer);
  }

  const bool is_entry = vm_.call_stub_return - state_.pc + kCallStubReach < 2 * kCallStubReach;
  if (FrameShape shape; is_at_frame_edge(code_, blob, state_.pc, shape)) {
    return is_entry ? enter(caller_by_shape(shape)) : enter_if_plausible(caller_by_shape(shape));
  }
  if (blob.frame_size != 0 && state_.pc >= blob.frame_ready &&
      enter_if_plausible(caller_by_shape({blob.frame_size, true}))) {
    return true;
  }
  if (blob.info.kind == BlobKind::kAdapter) {
    // It moves the return address, by way of rax, and keeps the caller's stack pointer in r13.
    const std::uint64_t saved_sp = (*interrupted)[kR13];
    const std::uint64_t sp =
        saved_sp - state_.sp < kLargestArguments ? saved_sp : state_.sp + kWord;
    if (enter_if_plausible({word_at(state_.sp), sp, state_.fp})) return true;
    if (enter_if_plausible(
            {(*interrupted)[kRax], std::min(sp, std::max(saved_sp, state_.sp)), state_.fp}))
      return true;
  }
  if (enter_if_plausible(caller_by_shape({}))) return true;
  if (state_.fp - state_.sp < kLargestStubFrame &&
      (is_entry || is_return_address(by_frame_pointer.pc)))
    return enter(by_frame_pointer);
  return search_for_caller(2 * kWord);
}

bool Walker::leave_interpreted(const Blob& blob, std::uint64_t bytecode_pointer) {
  Frame frame{};
  if (!names_.find_interpreted(word_at(state_.fp + kMethodSlot * kWord), bytecode_pointer, frame))
    return false;
  add(frame);
  add_own_frame(blob);
  State caller = caller_by_frame_pointer();
  // The callee's locals have made the caller's frame larger.
  caller.sp = word_at(state_.fp + kCallerStackPointerSlot * kWord);
  return caller.sp > state_.fp && enter(caller);
}

// While the interpreter enters or leaves a method, rbp is not that method's yet, or no longer.
bool Walker::leave_interrupted_interpreter(const Blob& blob, const unwind::Registers& registers) {
  const std::uint64_t r13 = registers[kR13];
  const std::uint64_t rbx = registers[kRbx];
  const std::uint64_t bytecode_pointer_at = state_.fp + vm_.bytecode_pointer_slot * kWord;
  MethodInfo method{};
  const bool is_built = is_on_stack(bytecode_pointer_at);
  if (is_built && names_.find_method(word_at(state_.fp + kMethodSlot * kWord), method) &&
      r13 - method.bytecodes < method.bytecode_size) {
    return leave_interpreted(blob, r13);
  }

  State caller;
  if (!is_built && is_on_stack(state_.fp) && is_return_address(word_at(state_.fp + kWord))) {
    caller = caller_by_frame_pointer();
    caller.sp = state_.fp == state_.sp ? r13 : word_at(state_.fp + kCallerStackPointerSlot * kWord);
  } else if (is_on_stack(r13)) {
    const std::uint64_t on_top = word_at(state_.sp);
    caller = {is_return_address(on_top) ? on_top : registers[kRax], r13, state_.fp};
  } else if (is_on_stack(rbx)) {
    caller = {code_.holds(r13) ? r13 : word_at(state_.sp), rbx, state_.fp};
  }
  if (!is_on_stack(caller.sp) || !is_return_address(caller.pc))
    return leave_interpreted(blob, word_at(bytecode_pointer_at));
  if (!is_on_stack(rbx) && names_.find_method(rbx, method)) add(names_.frame_at(method, 0));
  add_own_frame(blob);
  return enter(caller);
}

bool Walker::step(const unwind::Registers* interrupted) {
  Blob blob;
  if (!code_.find_blob(state_.pc, blob)) return false;
  if (blob.is_method()) return leave_method(blob, interrupted != nullptr);
  if (blob.info.kind != BlobKind::kInterpreter) return leave_stub(blob, interrupted);
  if (interrupted) return leave_interrupted_interpreter(blob, *interrupted);
  return leave_interpreted(blob, word_at(state_.fp + vm_.bytecode_pointer_slot * kWord));
}

std::optional<unwind::Outcome> Walker::cross(const unwind::Crossing& crossing) {
  unwind::Position& at = crossing.at;
  if (!code_.holds(at.pc)) return std::nullopt;
  crossing_ = &crossing;
  const unwind::Registers* interrupted = crossing.interrupted;
  const unwind::Trace::Tally& tally = crossing.tally;
  state_ = {at.pc + (interrupted ? 0 : 1), at.sp, at.fp};
  const std::size_t first = tally.count;
  do {
    const std::uint64_t sp = state_.sp;
    // Only an interrupted frame can be empty, so the walk ends.
    if (!step(interrupted) || (!interrupted && state_.sp == sp)) {
      if (tally.count == first) add(Frame::outside_modules(at.pc));
      return unwind::Outcome::kNoCaller;
    }
    interrupted = nullptr;
  } while (code_.holds(state_.pc));
  at = {state_.pc - 1, state_.sp, state_.fp};
  return unwind::Outcome::kStepped;
}

}  // namespace sonde::runtime::hotspot
