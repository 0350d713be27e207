#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sonde {

inline std::uint64_t mix_hash(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t mixed = (first * 0x9e3779b97f4a7c15 ^ second) * 0xbf58476d1ce4e5b9;
  return mixed ^ (mixed >> 32);
}

// Finds the rows of a table by content. It keeps 8 bytes a slot and no copy of the rows, which
// matters for tables of millions of stacks.
template <typename Key>
class HashIndex {
 public:
  // Returns the id with this hash for which `matches(id)` holds, or else the id that `add()` gives.
  template <typename Matches, typename Add>
  Key find_or_add(std::uint64_t full_hash, Matches matches, Add add) {
    if (2 * used_ >= slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(full_hash);
    std::size_t at = hash & mask();
    for (; slots_[at].id; at = (at + 1) & mask()) {
      if (slots_[at].hash == hash && matches(slots_[at].id)) return slots_[at].id;
    }
    slots_[at] = {hash, add()};
    ++used_;
    return slots_[at].id;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Key id;
  };

  std::size_t mask() const { return slots_.size() - 1; }

  void grow() {
    std::vector<Slot> old(slots_.empty() ? 16 : 2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (!slot.id) continue;
      std::size_t at = slot.hash & mask();
      while (slots_[at].id) at = (at + 1) & mask();
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t used_ = 0;
};

}  // namespace sonde
