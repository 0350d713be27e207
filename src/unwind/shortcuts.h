#pragma once

#include <cstdint>

#include "unwind/frame.h"
#include "unwind/registers.h"
#include "unwind/rule.h"

namespace sonde::unwind {

// What one thread's earlier walks found at each place of its stack. Most frames are still there at
// the next walk, and then need no search for their module or rule. Each entry also points to its
// caller's, so the processor need not wait for a return address to run ahead to the next frame.
// It must start in zeroed memory.
class Shortcuts {
 public:
  enum Trait : std::uint8_t {
    kFromFramePointer = 1,
    kUnloadable = 2,  // it holds only if the module of its frame is still at its pc
    kPlain = 4,       // neither of those, and all that it saved lies above its stack pointer
  };

  // It holds for its pc wherever it was found, so a wrong place or `caller` costs only time.
  struct Entry {
    std::uint64_t pc;  // 0 if the entry is empty
    Frame frame;
    const Entry* caller;
    std::uint32_t offset;  // these are the parts of its Rule
    std::uint16_t gap;
    std::uint8_t frame_pointer_slot;
    std::uint8_t traits;
  };

  void clear() { __builtin_memset(entries_, 0, sizeof entries_); }

  const Entry& at(std::uint64_t sp) const { return entries_[index(sp)]; }

  void add(const Isa& isa, const Position& position, Frame frame, Rule rule, bool is_permanent) {
    const bool is_from_fp = rule.kind() == Rule::kFromFramePointer;
    if (rule.kind() != Rule::kFromStackPointer && !is_from_fp) return;
    Entry& entry = entries_[index(position.sp)];
    entry.pc = position.pc;
    entry.frame = frame;
    entry.caller = &at((is_from_fp ? position.fp : position.sp) + rule.offset(isa) + rule.gap(isa));
    entry.offset = rule.offset(isa);
    entry.gap = rule.gap(isa);
    entry.frame_pointer_slot = rule.frame_pointer_slot();
    entry.traits = (is_from_fp ? kFromFramePointer : 0) | (is_permanent ? 0 : kUnloadable);
    const unsigned lowest_slot = entry.frame_pointer_slot != 0 ? entry.frame_pointer_slot : 1;
    if (entry.traits == 0 && entry.offset >= lowest_slot * isa.word_size) entry.traits = kPlain;
  }

 private:
  static constexpr std::uint64_t kSize = 512;
  static constexpr std::uint64_t kFrameAlignment = 16;

  static std::uint64_t index(std::uint64_t sp) { return sp / kFrameAlignment % kSize; }

  Entry entries_[kSize];
};

}  // namespace sonde::unwind
