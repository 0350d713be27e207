#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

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
  void finish(const Tally& tally) { tally_ = tally; }

  std::uint64_t hash() const { return tally_.hash; }
  std::size_t walked() const { return tally_.count; }
  std::size_t size() const { return walked() <= kMaxDepth ? walked() : kMaxDepth + 1; }

  Frame from_root(std::size_t depth) const {
    if (walked() <= kMaxDepth || depth < kOuter) return frames_[place(walked() - 1 - depth)];
    return depth == kOuter ? Frame::omitted() : frames_[kMaxDepth - depth];
  }

 private:
  // The outer frames go round in a ring.
  static std::size_t place(std::size_t index) {
    return index < kInner ? index : kInner + index % kOuter;
  }

  void store(std::size_t place, Tally& tally, Frame frame) {
    frames_[place] = frame;
    tally = {tally.count + 1, extend_hash(tally.hash, frame.bits())};
  }

  Tally tally_;
  Frame frames_[kMaxDepth];
};

}  // namespace sonde::unwind
