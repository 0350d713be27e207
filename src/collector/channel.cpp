#include "collector/channel.h"

#include <algorithm>

#include "collector/machine.h"
#include "collector/session.h"
#include "collector/wine/process.h"
#include "collector/wine/wine.h"
#include "unwind/walker.h"

namespace sonde::collector {
namespace {

constinit unwind::RuleCache rule_cache;

// False if the arena is full.
template <const unwind::Isa& isa, typename Process>
[[gnu::noinline]] bool walk(const unwind::Registers& registers, const StackBounds& bounds,
                            wire::Stream& stream, unwind::Trace& trace,
                            unwind::Shortcuts& shortcuts, RecentModules& recent) {
  Process process(stream, bounds, registers[isa.stack_pointer], &recent);
  unwind::Walker<isa, Process>(process, rule_cache, trace, &shortcuts).walk(registers);
  return !process.found_arena_full();
}

}  // namespace

void Channel::open(std::uint32_t spared_blocks) {
  if (image_ == session.image) return;
  const bool was_used = image_ != 0;
  image_ = session.image;
  valid_marks_ = 0;
  // They would bypass find_module(), which describes each module anew for this image.
  if (was_used) shortcuts_.clear();
  stream_.open({session.arena.header, session.arena.block_count - spared_blocks});
}

std::uint32_t Channel::capture(const unwind::Registers& registers, const StackBounds& bounds) {
  auto* walk_process = walk<machine::kIsa, OwnProcess>;
  if constexpr (wine::kIsPossible) {
    if (wine::presence == wine::Presence::kSupported)
      walk_process = walk<machine::kIsa, wine::Process>;
  }
  if (!walk_process(registers, bounds, stream_, trace_, shortcuts_, recent_modules_))
    return kNoSlot;

  // With the image in the key, the slots that a fork inherited match nothing.
  const std::uint64_t key = unwind::extend_hash(trace_.hash(), image_);
  const std::uint32_t first = key % wire::kStackSlots;
  const std::uint32_t second = key / wire::kStackSlots % wire::kStackSlots;
  if (slots_[first] == key) return first;
  if (slots_[second] == key) return second;

  const std::uint32_t slot = slots_[first] != 0 && slots_[second] == 0 ? second : first;
  if (!send_stack(slot)) {
    valid_marks_ = 0;
    return kNoSlot;
  }
  slots_[slot] = key;
  return slot;
}

std::size_t Channel::mark_shared_frames() {
  const std::size_t marks = trace_.size() / kStride;
  std::size_t shared = 0;
  std::uint64_t hash = 1;
  for (std::size_t mark = 0; mark < marks; ++mark) {
    for (std::size_t i = 0; i < kStride; ++i) {
      hash = unwind::extend_hash(hash, trace_.from_root(mark * kStride + i).bits());
    }
    if (mark < valid_marks_ && marks_[mark] == hash) shared = (mark + 1) * kStride;
    marks_[mark] = hash;
  }
  valid_marks_ = marks;
  return shared;
}

bool Channel::send_stack(std::uint32_t slot) {
  constexpr std::size_t kFrameSize = sizeof(unwind::Frame);
  constexpr std::size_t kMaxFrames = wire::kMaxTail<wire::StackFrames> / kFrameSize;
  const std::uint64_t time = now();
  std::size_t depth = mark_shared_frames();
  do {
    const std::size_t count = std::min(trace_.size() - depth, kMaxFrames);
    const wire::StackFrames record = {
        .header = {.time_ns = time},
        .depth = static_cast<std::uint32_t>(depth),
        .slot = depth + count == trace_.size() ? slot : wire::StackFrames::kUnfinished,
    };
    const auto fill = [&](unsigned char* tail) {
      for (std::size_t i = 0; i < count; ++i) {
        const unwind::Frame frame = trace_.from_root(depth + i);
        __builtin_memcpy(tail + i * kFrameSize, &frame, kFrameSize);
      }
    };
    if (!stream_.write_with(record, count * kFrameSize, fill)) return false;
    depth += count;
  } while (depth < trace_.size());
  return true;
}

}  // namespace sonde::collector
