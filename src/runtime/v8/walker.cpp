#include "runtime/v8/walker.h"

#include <algorithm>

#include "runtime/v8/x86_frames.h"

namespace sonde::runtime::v8 {
namespace {

using unwind::Frame;
using unwind::Outcome;

constexpr std::uint64_t kLargestFrame = 4 << 20;
// All builtins lie together.
constexpr std::uint64_t kSizeOfBuiltins = 3 << 20;
// A builtin without a frame saves no more registers.
constexpr std::size_t kMostPushedWords = 24;

// Of those that stand in place of the context.
constexpr std::uint64_t kLargestMarker = 128;

bool looks_interpreted(const FrameWords& frame) {
  return is_object(frame.bytecode) && frame.offset != 0 && is_small_integer(frame.offset);
}

}  // namespace

// What lies below the stack pointer is left from earlier calls.
std::uint64_t Walker::word_at(std::uint64_t address) const {
  std::uint64_t word = 0;
  const bool is_live = address - crossing_->at.sp < kLargestFrame && address % kWord == 0;
  return is_live && crossing_->stack.read(address, word) ? word : 0;
}

FrameWords Walker::read_frame() const {
  const std::uint64_t fp = crossing_->at.fp;
  const std::uint64_t context = word_at(fp - kWord);
  if (!is_object(context)) return {context, 0, 0, 0};
  // The number of arguments lies between the closure and the bytecode.
  return {context, word_at(fp - 2 * kWord), word_at(fp - 4 * kWord), word_at(fp - 5 * kWord)};
}

// These two give the place of the return address in code that has no frame now, or else 0.
std::uint64_t Walker::find_return_at_edge() {
  const unwind::Position& at = crossing_->at;
  switch (find_frame_edge(heap_.reader(), at.pc)) {
    case FrameEdge::kNone:
      break;
    case FrameEdge::kOutside:
      return at.sp;
    case FrameEdge::kAfterPush:
      return at.sp + kWord;
    case FrameEdge::kMaybeOutside:
      return follows_call(heap_.reader(), word_at(at.sp)) ? at.sp : 0;
  }
  return 0;
}

std::uint64_t Walker::search_for_return(const FrameWords& frame, std::size_t most_words) {
  const unwind::Position& at = crossing_->at;
  const std::uint64_t end = std::min(at.sp + most_words * kWord, at.fp - 3 * kWord);
  for (std::uint64_t place = at.sp; place < end; place += kWord) {
    const std::uint64_t word = word_at(place);
    if (is_small_integer(word) || word - at.sp < kLargestFrame ||
        !follows_call(heap_.reader(), word)) {
      continue;
    }
    const bool is_builtin = !crossing_->frame.is_outside_modules() &&
                            word - at.pc + kSizeOfBuiltins < 2 * kSizeOfBuiltins;
    if (Site site; is_builtin ? place == at.sp : sites_.find_compiled(word - 1, frame, site))
      return place;
  }
  return 0;
}

void Walker::add(const Site& site) {
  current_bytecode_ = 0;
  for (std::size_t index = 0; index < site.count; ++index) add(site.frames[index]);
}

// For a frame whose machine code says nothing.
void Walker::add_function(FrameWords frame) {
  // The frame has the offset of its latest call.
  if (looks_interpreted(frame) && frame.bytecode == current_bytecode_ &&
      current_offset_ - heap_.offsets().bytecode_start + 1 <
          heap_.length({heap_.locate(frame.bytecode)})) {
    frame.offset = current_offset_ << 32;
  }
  if (Site site; sites_.find_interpreted(frame, site)) return add(site);
  current_bytecode_ = 0;
  Function function;
  const bool is_found = functions_.find_closure(frame.closure, function);
  if (is_found && !function.script) return;
  if (is_found && is_closure_current_) return add(Frame::of_runtime(function.number, 0));
  // A regular expression has such a frame too.
  if (is_found || heap_.object(frame.bytecode, heap_.types().bytecode)) add(Frame::omitted());
}

void Walker::add_webassembly() {
  if (std::uint64_t number = 0; functions_.define({.name = "[WebAssembly]"}, number))
    add(Frame::of_runtime(number, 0));
}

Outcome Walker::leave_frame() {
  unwind::Position& at = crossing_->at;
  const std::uint64_t return_address = word_at(at.fp + kWord);
  if (return_address == 0) return Outcome::kUnreadable;
  at = {return_address - 1, at.fp + 2 * kWord, word_at(at.fp)};
  return Outcome::kStepped;
}

Outcome Walker::leave_frameless(std::uint64_t return_at) {
  unwind::Position& at = crossing_->at;
  const std::uint64_t return_address = word_at(return_at);
  if (return_address == 0) return Outcome::kUnreadable;
  at = {return_address - 1, return_at + kWord, at.fp};
  return Outcome::kStepped;
}

Outcome Walker::leave_compiled(const Site& site, std::uint64_t return_at) {
  add(site);
  add(Frame::of_runtime(compiled_form_of(site.frames[site.count - 1].function()), 0));
  if (return_at == 0 && crossing_->interrupted && site.is_before_frame)
    return_at = crossing_->at.sp;
  return return_at != 0 ? leave_frameless(return_at) : leave_frame();
}

std::optional<Outcome> Walker::leave_other_code(const FrameWords& frame) {
  const unwind::Position& at = crossing_->at;
  const bool is_generated = crossing_->frame.is_outside_modules();
  if (at.fp - at.sp >= kLargestFrame || at.fp % kWord != 0) return std::nullopt;
  if (!is_object(frame.context)) {
    // Node also has assembly of other libraries, without unwind data or frame pointers.
    if (!is_generated && frame.context > kLargestMarker) return std::nullopt;
    if (frame.context == heap_.layout().webassembly_marker) add_webassembly();
    add(crossing_->frame);
    return leave_frame();
  }

  // Many builtins have no frame, and then only the stack knows where their caller is.
  const bool is_interpreted = looks_interpreted(frame);
  if (crossing_->interrupted || !is_interpreted) {
    Function function;
    const bool is_own_frame =
        !is_interpreted && functions_.find_closure(frame.closure, function) && !function.script;
    if (const std::uint64_t return_at =
            is_own_frame ? 0 : search_for_return(frame, is_interpreted ? 1 : kMostPushedWords)) {
      add(crossing_->frame);
      return leave_frameless(return_at);
    }
  }
  add_function(frame);
  add(crossing_->frame);
  return leave_frame();
}

std::optional<Outcome> Walker::cross(const unwind::Crossing& crossing) {
  crossing_ = &crossing;
  std::uint64_t return_at = 0;
  if (const unwind::Registers* registers = crossing.interrupted) {
    return_at = find_return_at_edge();
    if (registers->knows(kBytecodeRegister) && registers->knows(kBytecodeOffsetRegister)) {
      current_bytecode_ = (*registers)[kBytecodeRegister];
      current_offset_ = (*registers)[kBytecodeOffsetRegister];
    }
  }
  const FrameWords frame = read_frame();
  const bool may_be_function =
      crossing.frame.is_outside_modules() &&
      (frame.context != heap_.layout().webassembly_marker || return_at != 0);
  if (Site site; may_be_function && sites_.find_compiled(crossing.at.pc, frame, site))
    return leave_compiled(site, return_at);
  if (return_at == 0) return leave_other_code(frame);
  add(crossing.frame);
  return leave_frameless(return_at);
}

}  // namespace sonde::runtime::v8
