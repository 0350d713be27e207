#pragma once

// Whether this process runs a HotSpot JVM. All of this is safe in a signal handler.

#include <atomic>

#include "collector/elf_image.h"
#include "wire/abi.h"
#include "wire/stream.h"

namespace sonde::runtime::hotspot {
struct Vm;
}

namespace sonde::collector::java {

inline constexpr bool kIsPossible = wire::kOwnAbi == wire::Abi::kX86_64;

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is constinit
[[gnu::visibility("hidden")]] extern constinit std::atomic<bool> is_loaded;

// For each module that the program starts with, and for any other when a stack first holds it.
void look_in(const ElfImage& image);

runtime::hotspot::Vm* find_loaded_vm(wire::Stream& stream);

bool is_in_loaded_heap(std::uint64_t address);

// Whether the address lies in the room for the objects of a JVM that can report those. It knows
// that before the JVM has started.
inline bool is_in_heap(std::uint64_t address) {
  if constexpr (kIsPossible) {
    if (is_loaded.load(std::memory_order_acquire)) return is_in_loaded_heap(address);
  }
  return false;
}

// Null until a JVM has started, and if it cannot be read; the stream is told of that.
inline runtime::hotspot::Vm* find_vm(wire::Stream& stream) {
  if constexpr (kIsPossible) {
    if (is_loaded.load(std::memory_order_acquire)) return find_loaded_vm(stream);
  }
  return nullptr;
}

}  // namespace sonde::collector::java
