#pragma once

#include <cstddef>
#include <cstdint>

#include "collector/calls/layout.h"

namespace sonde::collector::calls {

// Calls from one place to one function. Both are return addresses.
struct alignas(1 << SONDE_ARC_SIZE_BITS) Arc {
  alignas(8) std::uintptr_t caller;
  alignas(8) std::uintptr_t callee;  // 0 in a free place
  alignas(8) std::uint64_t* counter;
  // Once a library has been unloaded, the addresses may mean other code, which `identity` tells.
  alignas(8) std::uint32_t generation;
  std::uint32_t identity;
};

// One thread's arcs: a hash table with linear probing, which mcount.S reads. Only its thread
// changes it, with signals blocked. The arcs follow it in memory.
struct alignas(SONDE_TABLE_ARCS) Table {
  std::uint32_t mask;
  std::uint32_t shift;  // leaves as many bits of a hash as the mask has
  std::uint32_t used;
  // The table that this one replaced. It stays, since a signal handler may have interrupted a
  // search of it.
  Table* smaller;
  // The counters that the thread has taken but not used.
  std::uint32_t next_counter;
  std::uint32_t end_counter;

  // A table with the arcs of `old`, which may be null, and more room. Null without memory.
  static Table* grow(Table* old);
  // Also those that it replaced.
  static void free(Table* table);

  bool is_crowded() const { return used > mask / 4; }
  // The arc, or the free place where it belongs.
  Arc& find(std::uintptr_t caller, std::uintptr_t callee);

 private:
  Arc* arcs() { return reinterpret_cast<Arc*>(this + 1); }
};

static_assert(offsetof(Arc, caller) == SONDE_ARC_CALLER &&
              offsetof(Arc, callee) == SONDE_ARC_CALLEE &&
              offsetof(Arc, counter) == SONDE_ARC_COUNTER &&
              offsetof(Arc, generation) == SONDE_ARC_GENERATION &&
              sizeof(Arc) == 1 << SONDE_ARC_SIZE_BITS &&
              offsetof(Table, mask) == SONDE_TABLE_MASK &&
              offsetof(Table, shift) == SONDE_TABLE_SHIFT && sizeof(Table) == SONDE_TABLE_ARCS);

}  // namespace sonde::collector::calls
