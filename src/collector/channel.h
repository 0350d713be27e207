#pragma once

#include <array>
#include <cstdint>

#include "collector/own_process.h"
#include "collector/stack_sender.h"
#include "collector/wine/recent_pe_modules.h"
#include "unwind/shortcuts.h"
#include "unwind/trace.h"

namespace sonde::collector {

namespace python {
struct Found;
class Stacks;
}  // namespace python

// A stream, and all that it takes to walk stacks and send them on it. Safe in a signal handler, for
// one user at a time. It must start in zeroed memory, most of which it never touches.
class Channel {
 public:
  static constexpr std::uint32_t kNoSlot = StackSender::kNoSlot;

  enum class Use : std::uint8_t { kSamples, kTracedCalls };

  // Starts afresh unless it was last used in this process image.
  void open(Use use = Use::kSamples);

  // Before its memory is unmapped.
  void close();

  wire::Stream& stream() { return stream_; }

  // Walks the stack and returns its slot, or kNoSlot if the arena is full. `python_state` is the
  // thread's, if the interpreter has called us.
  std::uint32_t capture(const unwind::Registers& registers, const StackBounds& bounds,
                        const void* python_state = nullptr);

  // From now on a stack keeps only so many of its inner frames.
  void limit_frames(std::size_t most) { most_frames_ = most; }
  // The frames of the last capture.
  std::size_t frames_walked() const { return frames_walked_; }
  bool was_recovered() const { return trace_.is_recovered(); }
  // Changes when another stack takes the slot.
  std::uint64_t key_at(std::uint32_t slot) const { return stacks_.key_at(slot); }

 private:
  using ManySlots = std::array<std::uint64_t, wire::kMostStackSlots>;

  void add_slots();
  bool prepare_for(const python::Found& python, const StackBounds& bounds);

  wire::Stream stream_;
  std::uint32_t image_;
  bool is_for_traced_calls_;
  std::size_t frames_walked_;
  std::size_t most_frames_;  // 0 for no limit
  python::Stacks* python_;   // null until it is needed
  ManySlots* many_slots_;    // likewise
  StackSender stacks_;
  RecentModules recent_modules_;
  wine::RecentPeModules recent_pe_modules_;
  unwind::Shortcuts shortcuts_;
  unwind::Trace trace_;
};

}  // namespace sonde::collector
