#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "unwind/frame.h"

namespace sonde::unwind {

constexpr std::uint64_t extend_hash(std::uint64_t hash, std::uint64_t word) {
  return std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 29);
}

// The frames of one walk. A stack of more than kMaxDepth frames keeps both its ends, with
// Frame::omitted() between them.
class Trace {
 public:
  static constexpr std::size_t kInner = 16384;
  static constexpr std::size_t kOuter = 1024;
  static constexpr std::size_t kMaxDepth = kInner + kOuter;

  // How far a walk has come. The walker holds this apart from the frames, in registers.
  struct Tally {
    std::size_t count = 0;
    std::uint64_t hash = 0x243f6a8885a308d3;
  };

  // Adds the caller of the frame before.
  void push(Tally& tally, Frame frame) { store(place(tally.count), tally, frame); }
  // The same while there are fewer than kInner.
  void push_inner(Tally& tally, Frame frame) { store(tally.count, tally, frame); }
  Frame& last(const Tally& tally) { return frames_[place(tally.count - 1)]; }
  void finish(const Tally& tally, bool is_recovered = false) {
    tally_ = tally;
    is_recovered_ = is_recovered;
  }

  // Whether the walk reached its root through code that has no unwind data.
  bool is_recovered() const { return is_recovered_; }
  std::uint64_t hash() const { return tally_.hash; }
  std::size_t walked() const { return tally_.count; }
  std::size_t size() const { return walked() <= kMaxDepth ? walked() : kMaxDepth + 1; }

  Frame from_root(std::size_t depth) const {
    return is_gap(depth) ? Frame::omitted() : frames_[place_from_root(depth)];
  }

  // All but the innermost frame, and without Frame::omitted().
  std::span<const Frame> callers_in_any_order() const {
    return {frames_ + 1, std::clamp<std::size_t>(walked(), 1, kMaxDepth) - 1};
  }

 private:
  friend class StackPointers;

  bool is_gap(std::size_t depth) const { return walked() > kMaxDepth && depth == kOuter; }
  std::size_t place_from_root(std::size_t depth) const {
    const bool is_past_gap = walked() > kMaxDepth && depth > kOuter;
    return is_past_gap ? kMaxDepth - depth : place(walked() - 1 - depth);
  }

  // The outer frames go round in a ring.
  static std::size_t place(std::size_t index) {
    return index < kInner ? index : kInner + index % kOuter;
  }

  void store(std::size_t place, Tally& tally, Frame frame) {
    frames_[place] = frame;
    tally = {tally.count + 1, extend_hash(tally.hash, frame.bits())};
  }

  Tally tally_;
  bool is_recovered_;
  Frame frames_[kMaxDepth];
};

// The stack pointer of each frame of a Trace. A frame's part of the stack reaches from there to
// its caller's stack pointer.
class StackPointers {
 public:
  // The innermost frame has index 0.
  void set(std::size_t index, std::uint64_t stack_pointer) {
    values_[Trace::place(index)] = stack_pointer;
  }

  // The same for an index below Trace::kInner.
  void set_inner(std::size_t index, std::uint64_t stack_pointer) { values_[index] = stack_pointer; }

  // The frames that a deep trace omits count as one, which starts just above its callee.
  std::uint64_t from_root(const Trace& trace, std::size_t depth) const {
    return trace.is_gap(depth) ? values_[Trace::kInner - 1] + 1
                               : values_[trace.place_from_root(depth)];
  }

 private:
  std::uint64_t values_[Trace::kMaxDepth];
};

}  // namespace sonde::unwind
