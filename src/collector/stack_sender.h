#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "unwind/trace.h"
#include "wire/stream.h"

namespace sonde::collector {

// Knows which stacks the recorder has had from one stream. A stack that was sent lately costs only
// its slot number; a new one costs the frames in which it differs from the one sent before. Safe in
// a signal handler. It must start in zeroed memory.
class StackSender {
 public:
  static constexpr std::uint32_t kNoSlot = UINT32_MAX;

  // For a new stream of this process image.
  void open(std::uint32_t image) {
    image_ = image;
    valid_marks_ = 0;
    use_slots(own_slots_);
  }

  // True once after so many stacks were sent that most of them had probably been sent before.
  bool take_crowding() {
    if (stacks_sent_ < 2 * std::size(own_slots_)) return false;
    stacks_sent_ = 0;
    return true;
  }

  // `slots` is zeroed, and its size is a power of two up to wire::kMostStackSlots.
  void use_slots(std::span<std::uint64_t> slots) {
    slots_ = slots.data();
    slot_mask_ = slots.size() - 1;
  }

  // Returns the stack's slot, or kNoSlot if the arena is full. `now()` gives a record's time.
  template <typename Clock>
  std::uint32_t send(const unwind::Trace& trace, wire::Stream& stream, Clock now) {
    return send(trace.hash(), [&]() -> const unwind::Trace& { return trace; }, stream, now);
  }

  // The same for a stack that `make_trace()` builds only if its hash is new.
  template <typename MakeTrace, typename Clock>
  std::uint32_t send(std::uint64_t hash, MakeTrace make_trace, wire::Stream& stream, Clock now) {
    // The key includes the image's number. So a forked child sends its stacks again, and does not
    // reuse its parent's slots.
    const std::uint64_t key = unwind::extend_hash(hash, image_);
    const std::uint32_t first = key & slot_mask_;
    const std::uint32_t second = key >> 32 & slot_mask_;
    if (slots_[first] == key) return first;
    if (slots_[second] == key) return second;

    const std::uint32_t slot = slots_[first] != 0 && slots_[second] == 0 ? second : first;
    if (!write_frames(make_trace(), stream, slot, now())) {
      valid_marks_ = 0;
      return kNoSlot;
    }
    slots_[slot] = key;
    ++stacks_sent_;
    return slot;
  }

  // Changes when another stack takes the slot.
  std::uint64_t key_at(std::uint32_t slot) const { return slots_[slot]; }

 private:
  // Hashes of the last stack sent, from its root to every kStride-th frame, show how much of it a
  // new one shares at a fraction of the memory of a copy.
  static constexpr std::size_t kStride = 8;

  std::size_t mark_shared_frames(const unwind::Trace& trace) {
    const std::size_t marks = trace.size() / kStride;
    std::size_t shared = 0;
    std::uint64_t hash = 1;
    for (std::size_t mark = 0; mark < marks; ++mark) {
      for (std::size_t i = 0; i < kStride; ++i) {
        hash = unwind::extend_hash(hash, trace.from_root(mark * kStride + i).bits());
      }
      if (mark < valid_marks_ && marks_[mark] == hash) shared = (mark + 1) * kStride;
      marks_[mark] = hash;
    }
    valid_marks_ = marks;
    return shared;
  }

  bool write_frames(const unwind::Trace& trace, wire::Stream& stream, std::uint32_t slot,
                    std::uint64_t time) {
    constexpr std::size_t kFrameSize = sizeof(unwind::Frame);
    constexpr std::size_t kMaxFrames = wire::kMaxTail<wire::StackFrames> / kFrameSize;
    std::size_t depth = mark_shared_frames(trace);
    do {
      const std::size_t count = std::min(trace.size() - depth, kMaxFrames);
      const wire::StackFrames record = {
          .header = {.time_ns = time},
          .depth = static_cast<std::uint32_t>(depth),
          .slot = depth + count == trace.size() ? slot : wire::StackFrames::kUnfinished,
      };
      const auto fill = [&](unsigned char* tail) {
        for (std::size_t i = 0; i < count; ++i) {
          const unwind::Frame frame = trace.from_root(depth + i);
          __builtin_memcpy(tail + i * kFrameSize, &frame, kFrameSize);
        }
      };
      if (!stream.write_with(record, count * kFrameSize, fill)) return false;
      depth += count;
    } while (depth < trace.size());
    return true;
  }

  std::uint32_t image_;
  std::uint32_t slot_mask_;
  std::uint64_t* slots_;
  std::size_t stacks_sent_;
  std::size_t valid_marks_;
  std::uint64_t own_slots_[2048];
  std::uint64_t marks_[unwind::Trace::kMaxDepth / kStride + 1];
};

}  // namespace sonde::collector
