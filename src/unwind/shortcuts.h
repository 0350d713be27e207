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
    kUnloadable = 2,  // valid only while the module of its frame is still at its pc
    kRoot = 4,
    kPlain = 8,  // none of those, and all that it saved lies above its stack pointer
  };

  // An entry is valid for its pc at any place of the stack. So a stale place or `caller` costs
  // time, but cannot give a wrong frame.
  struct Entry {
    std::uint64_t pc;  // 0 if the entry is empty
    Frame frame;
    const Entry* caller;
    std::uint32_t offset;  // these are the parts of its Rule
    std::uint16_t gap;
    std::uint8_t frame_pointer_slot;
    std::uint8_t traits;
  };

  void clear() {
    __builtin_memset(by_place_, 0, sizeof by_place_);
    __builtin_memset(by_pc_, 0, sizeof by_pc_);
  }

  const Entry& at(std::uint64_t sp) const { return by_place_[place_of(sp)]; }

  // Looks the pc up among all entries, and copies its entry to this place. Null if there is none.
  const Entry* recall(const Position& position) {
    const Entry& known = by_pc_[hash_of(position.pc)];
    return known.pc == position.pc ? &put(known, position) : nullptr;
  }

  // The same if that entry is plain, and so needs no frame pointer.
  const Entry* recall_plain(std::uint64_t pc, std::uint64_t sp) {
    const Entry& known = by_pc_[hash_of(pc)];
    return known.pc == pc && known.traits == kPlain ? &put_at(known, sp, sp) : nullptr;
  }

  void add(const Isa& isa, const Position& position, Frame frame, Rule rule, bool is_permanent) {
    const bool is_from_fp = rule.kind() == Rule::kFromFramePointer;
    const bool is_root = rule.kind() == Rule::kRoot;
    if (rule.kind() != Rule::kFromStackPointer && !is_from_fp && !is_root) return;
    Entry entry = {.pc = position.pc, .frame = frame};
    entry.offset = rule.offset(isa);
    entry.gap = rule.gap(isa);
    entry.frame_pointer_slot = rule.frame_pointer_slot();
    entry.traits = (is_from_fp ? kFromFramePointer : 0) | (is_permanent ? 0 : kUnloadable) |
                   (is_root ? kRoot : 0);
    const unsigned lowest_slot = entry.frame_pointer_slot != 0 ? entry.frame_pointer_slot : 1;
    if (entry.traits == 0 && entry.offset >= lowest_slot * isa.word_size) entry.traits = kPlain;
    by_pc_[hash_of(position.pc)] = entry;
    put(entry, position);
  }

 private:
  static constexpr std::uint64_t kPlaces = 512;
  static constexpr std::uint64_t kFrameAlignment = 16;
  static constexpr unsigned kPcBits = 10;

  static std::uint64_t place_of(std::uint64_t sp) { return sp / kFrameAlignment % kPlaces; }
  static std::uint32_t hash_of(std::uint64_t pc) {
    constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
    return static_cast<std::uint32_t>(pc) * kGoldenRatio >> (32 - kPcBits);
  }

  const Entry& put(const Entry& entry, const Position& position) {
    return put_at(entry, position.sp, entry.traits & kFromFramePointer ? position.fp : position.sp);
  }
  const Entry& put_at(const Entry& entry, std::uint64_t sp, std::uint64_t base) {
    Entry& place = by_place_[place_of(sp)];
    place = entry;
    place.caller = &at(base + entry.offset + entry.gap);
    return place;
  }

  Entry by_place_[kPlaces];
  Entry by_pc_[1 << kPcBits];
};

}  // namespace sonde::unwind
