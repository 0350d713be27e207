#pragma once

#include <cstdint>
#include <utility>

#include "unwind/frame.h"
#include "unwind/registers.h"
#include "unwind/rule.h"

namespace sonde::unwind {

// What one thread's earlier walks found: the frame and rule for each return address, and the size
// of the frame at each place of the stack. The first spares the search for a module and its rule.
// The second lets the processor run ahead to the next frame before it has the rule of this one. It
// must start in zeroed memory.
class Shortcuts {
 public:
  enum Trait : std::uint8_t {
    kPlain = 0,  // none of the others, and all that it saved lies above its stack pointer
    kFromFramePointer = 1,
    kUnloadable = 2,  // valid only while the module of its frame is still at its pc
    kRoot = 4,
    kNotPlain = 8,  // the sign of the key
  };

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
    std::uint32_t offset;  // these are the parts of its Rule
    std::uint16_t gap;
    std::int16_t frame_pointer_word;  // the negative of its slot
  };

  // Only a guess: a stale one costs time, but cannot give a wrong frame.
  struct Place {
    std::uint64_t return_top;
    Place* caller;
  };

  void clear() { __builtin_memset(sets_, 0, sizeof sets_); }

  Place* at(std::uint64_t sp) { return &places_[sp / kFrameAlignment % kPlaces]; }

  // Returns `return_top`, but from the place if it has guessed right, and moves on to the caller's.
  [[gnu::always_inline]] std::uint64_t pass(Place*& place, std::uint64_t return_top,
                                            std::uint64_t gap) {
    const std::uint64_t guess = place->return_top;
    // Or the compiler would use the argument, which is known much later.
    std::uint64_t compared = guess;
    asm("" : "+r"(compared));
    if (compared == return_top) [[likely]] {
      place = place->caller;
      return guess;
    }
    Place* caller = at(return_top + gap);
    *std::exchange(place, caller) = {return_top, caller};
    return return_top;
  }

  // Null if there is none.
  const Entry* find(std::uint64_t pc) const {
    const auto& [newer, older] = sets_[hash_of(pc + 1)];
    return newer.is_for(pc) ? &newer : older.is_for(pc) ? &older : nullptr;
  }
  [[gnu::always_inline]] const Entry* find_plain(std::uint64_t return_address) const {
    const Set& set = sets_[hash_of(return_address)];
    const Entry* entry = &set.newer;
    if (entry->key != return_address) [[unlikely]] {
      entry = &set.older;
      if (entry->key != return_address) return nullptr;
    }
    // A word that is no address may equal the key of an entry that is empty, or not plain.
    return static_cast<std::int64_t>(return_address) > 0 ? entry : nullptr;
  }

  void add(const Isa& isa, std::uint64_t pc, Frame frame, Rule rule, bool is_permanent) {
    const bool is_from_fp = rule.kind() == Rule::kFromFramePointer;
    const bool is_root = rule.kind() == Rule::kRoot;
    if (rule.kind() != Rule::kFromStackPointer && !is_from_fp && !is_root) return;
    const unsigned slot = rule.frame_pointer_slot();
    const bool saves_below = rule.offset(isa) < (slot != 0 ? slot : 1) * isa.word_size;
    std::uint64_t traits = (is_from_fp ? kFromFramePointer : 0) | (is_permanent ? 0 : kUnloadable) |
                           (is_root ? kRoot : 0);
    if (traits != 0 || saves_below) traits |= kNotPlain;
    Entry entry = {.key = traits << Entry::kTraitShift | (pc + 1), .frame = frame};
    entry.offset = rule.offset(isa);
    entry.gap = rule.gap(isa);
    entry.frame_pointer_word = static_cast<std::int16_t>(-slot);
    auto& [newer, older] = sets_[hash_of(pc + 1)];
    if (!newer.is_for(pc)) older = newer;
    newer = entry;
  }

 private:
  struct alignas(64) Set {
    Entry newer;
    Entry older;
  };

  static constexpr std::uint64_t kPlaces = 512;
  static constexpr std::uint64_t kFrameAlignment = 16;
  static constexpr unsigned kSetBits = 9;

  static std::uint32_t hash_of(std::uint64_t return_address) {
    constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
    return static_cast<std::uint32_t>(return_address) * kGoldenRatio >> (32 - kSetBits);
  }

  Set sets_[1 << kSetBits];
  Place places_[kPlaces];
};

}  // namespace sonde::unwind
