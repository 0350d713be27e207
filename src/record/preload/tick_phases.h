#pragma once

// Ticks meet a thread more or less often as it shares its CPU or takes naps. But where its work has
// phases with no call in common, its own clock tells how long each was.

#include <cstdint>
#include <span>

#include "model/samples.h"

namespace sonde::record {

// The factor by which ticks may misjudge a time. More than that is not chance.
inline constexpr double kLargestTickError = 3;

struct TimedSample {
  model::Sample* sample = nullptr;
  std::int64_t cpu_ns = 0;  // of the thread, since before the first of these
  bool is_tick = false;     // else a task clock has measured its value
};

// Shares the sum of the ticks' values out among the phases. `samples` are of one thread, in order.
// Returns the part that they lose, since it belongs to phases that ticks have all but missed.
std::int64_t share_among_phases(std::span<const TimedSample> samples, std::int64_t period_ns,
                                const Table<model::Stack>& stacks);

}  // namespace sonde::record
