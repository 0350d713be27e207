#pragma once

#include <cstdint>

#include "collector/own_process.h"
#include "unwind/shortcuts.h"
#include "unwind/trace.h"
#include "wire/stream.h"

namespace sonde::collector {

// A stream, and what the recorder knows of its stacks. A stack that was sent lately costs only its
// slot number; a new one costs the frames in which it differs from the one sent before. Safe in a
// signal handler, for one user at a time. It must start in zeroed memory, most of which it never
// touches.
class Channel {
 public:
  static constexpr std::uint32_t kNoSlot = UINT32_MAX;

  // Starts afresh unless it was last used in this process image. It leaves the last blocks of the
  // arena to others.
  void open(std::uint32_t spared_blocks = 0);

  wire::Stream& stream() { return stream_; }

  // Walks the stack and returns its slot, or kNoSlot if the arena is full.
  std::uint32_t capture(const unwind::Registers& registers, const StackBounds& bounds);

  // The frames of the last capture.
  std::size_t frames_walked() const { return trace_.walked(); }

 private:
  // Hashes of the last stack sent, from its root to every kStride-th frame, show how much of it a
  // new one shares at a fraction of the memory of a copy.
  static constexpr std::size_t kStride = 8;

  bool send_stack(std::uint32_t slot);
  std::size_t mark_shared_frames();

  wire::Stream stream_;
  std::uint32_t image_;
  std::size_t valid_marks_;
  std::uint64_t slots_[wire::kStackSlots];
  std::uint64_t marks_[unwind::Trace::kMaxDepth / kStride + 1];
  RecentModules recent_modules_;
  unwind::Shortcuts shortcuts_;
  unwind::Trace trace_;
};

}  // namespace sonde::collector
