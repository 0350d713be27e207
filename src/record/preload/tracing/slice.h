#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/durations.h"
#include "record/clock.h"

namespace sonde::record {

// Traced calls are summed by stack over slices of time. A slice with few sums is short, for the
// sake of timelines and filters. One with many lasts up to a sixteenth of the run so far, so that
// the file grows with the logarithm of the run's length and a recorder that is killed has lost
// little.
inline constexpr std::int64_t kShortestSlice = 10 * kMillisecond;

inline bool is_slice_over(std::int64_t start_ns, std::int64_t time_ns, std::size_t sums) {
  constexpr std::int64_t kTimeForEachSum = kMillisecond / 2;
  constexpr std::int64_t kAlwaysAllowed = 400 * kMillisecond;
  const std::int64_t longest = std::max(kAlwaysAllowed, time_ns / 16);
  const auto wanted = static_cast<std::int64_t>(sums) * kTimeForEachSum;
  return time_ns - start_ns >= std::clamp(wanted, kShortestSlice, longest);
}

}  // namespace sonde::record
