#pragma once

// The memory in which all profiled processes count calls. It is shared with the recorder, so the
// counts are safe however a process ends. A CallCounter record says what a counter counts.

#include <atomic>
#include <cstdint>

namespace sonde::wire {

struct Counters {
  static constexpr std::uint32_t kLimit = 1 << 24;
  // A thread takes this many at once, so that no two threads write to one cache line.
  static constexpr std::uint32_t kBatch = 8;

  alignas(64) std::atomic<std::uint32_t> taken;
  // Of all calls that could not have a counter. Threads race for it, so it may be low.
  alignas(64) std::uint64_t uncounted;
  alignas(64) std::uint64_t counts[kLimit];
};

}  // namespace sonde::wire
