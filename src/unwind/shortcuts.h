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
    kPlain = 0,  // none of the others, and all that it saved lies above its stack pointer
    kFromFramePointer = 1,
    kUnloadable = 2,  // valid only while the module of its frame is still at its pc
    kRoot = 4,
    kNotPlain = 8,  // the sign of the key
  };

  // An entry is valid for its pc at any place of the stack. So a stale place or `caller` costs
  // time, but cannot give a wrong frame.
  struct Entry {
    static constexpr unsigned kTraitShift = 60;

    std::uint8_t traits() const { return key >> kTraitShift; }
    bool is_for(std::uint64_t pc) const {
      return (key & ((std::uint64_t{1} << kTraitShift) - 1)) == pc + 1;
    }

    // The return address that leads to its pc, below its traits. So one comparison with a word of
    // the stack finds a plain entry. 0 if the entry is empty.
    std::uint64_t key;
    Frame frame;
    const Entry* caller;
    std::uint32_t offset;  // these are the parts of its Rule
    std::uint16_t gap;
    std::int16_t frame_pointer_word;  // the negative of its slot
  };

  void clear() {
    __builtin_memset(by_place_, 0, sizeof by_place_);
    __builtin_memset(by_pc_, 0, sizeof by_pc_);
  }

  const Entry& at(std::uint64_t sp) const { return by_place_[place_of(sp)]; }

  // Looks the pc up among all entries, and copies its entry to this place. Null if there is none.
  const Entry* recall(const Position& position) {
    const Entry& known = by_pc_[hash_of(position.pc + 1)];
    return known.is_for(position.pc) ? &put(known, position) : nullptr;
  }
  // The same for a plain entry, which needs no frame pointer.
  const Entry* recall_plain(std::uint64_t return_address, std::uint64_t sp) {
    const Entry& known = by_pc_[hash_of(return_address)];
    return known.key == return_address ? &put_at(known, sp, sp) : nullptr;
  }

  void add(const Isa& isa, const Position& position, Frame frame, Rule rule, bool is_permanent) {
    const bool is_from_fp = rule.kind() == Rule::kFromFramePointer;
    const bool is_root = rule.kind() == Rule::kRoot;
    if (rule.kind() != Rule::kFromStackPointer && !is_from_fp && !is_root) return;
    const unsigned slot = rule.frame_pointer_slot();
    const bool saves_below = rule.offset(isa) < (slot != 0 ? slot : 1) * isa.word_size;
    std::uint64_t traits = (is_from_fp ? kFromFramePointer : 0) | (is_permanent ? 0 : kUnloadable) |
                           (is_root ? kRoot : 0);
    if (traits != 0 || saves_below) traits |= kNotPlain;
    Entry entry = {.key = traits << Entry::kTraitShift | (position.pc + 1), .frame = frame};
    entry.offset = rule.offset(isa);
    entry.gap = rule.gap(isa);
    entry.frame_pointer_word = static_cast<std::int16_t>(-slot);
    by_pc_[hash_of(position.pc + 1)] = entry;
    put(entry, position);
  }

 private:
  static constexpr std::uint64_t kPlaces = 512;
  static constexpr std::uint64_t kFrameAlignment = 16;
  static constexpr unsigned kPcBits = 10;

  static std::uint64_t place_of(std::uint64_t sp) { return sp / kFrameAlignment % kPlaces; }
  static std::uint32_t hash_of(std::uint64_t return_address) {
    constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
    return static_cast<std::uint32_t>(return_address) * kGoldenRatio >> (32 - kPcBits);
  }

  const Entry& put(const Entry& entry, const Position& position) {
    return put_at(entry, position.sp,
                  entry.traits() & kFromFramePointer ? position.fp : position.sp);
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
