#pragma once

#include <atomic>
#include <cstdint>

#include "collector/safe_read.h"

namespace sonde::collector::python {

// Counts the code objects that are freed. Before 3.12 they have no serial number, and only this
// shows at little cost that an address still holds the same one. The GIL orders all that matters.
class CodeWatch {
 public:
  // From now on note_release() is called for every object.
  void start() { generation_.store(1, std::memory_order_relaxed); }

  void learn_type(std::uint64_t code_type) {
    if (type_.load(std::memory_order_relaxed) == 0)
      type_.store(code_type, std::memory_order_relaxed);
  }

  // The block need not be an object.
  void note_release(const void* block) {
    const auto start = reinterpret_cast<std::uintptr_t>(block);
    const bool is_readable = start % kSmallestPage <= kSmallestPage - 2 * sizeof start;
    const std::uint64_t generation = generation_.load(std::memory_order_relaxed);
    if (generation != 0 && start != 0 &&
        (!is_readable || type_of(block) == type_.load(std::memory_order_relaxed)))
      generation_.store(generation + 1, std::memory_order_relaxed);
  }

  // It changes when a code object may have been freed. 0 if nobody would know.
  std::uint64_t generation() const {
    return type_.load(std::memory_order_relaxed) != 0 ? generation_.load(std::memory_order_relaxed)
                                                      : 0;
  }

 private:
  // It follows the count of references.
  static std::uintptr_t type_of(const void* object) {
    std::uintptr_t type = 0;
    __builtin_memcpy(&type, static_cast<const char*>(object) + sizeof type, sizeof type);
    return type;
  }

  std::atomic<std::uint64_t> type_ = 0;
  std::atomic<std::uint64_t> generation_ = 0;
};

[[gnu::visibility("hidden")]] inline constinit CodeWatch code_watch;

}  // namespace sonde::collector::python
