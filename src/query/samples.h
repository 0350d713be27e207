#pragma once

// Operations on the rows of sample tables.

#include <cstddef>

#include "model/profile.h"

namespace sonde::query {

// Removes the rows for which `keep(sample)` is false.
template <typename Keep>
void keep_samples(model::SampleTable& table, Keep keep) {
  std::size_t kept = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const model::Sample sample = table[row];
    if (keep(sample)) table.set(kept++, sample);
  }
  table.resize(kept);
}

// Leaves one row for each metric, thread, stack and resource, with the time and CPU of its first
// sample.
void sum_by_thread_and_stack(model::Profile& profile);

std::size_t sample_count(const model::Profile& profile);

// How much of the samples a view or an export needs. Less detail takes less memory.
enum class Detail { kStacks, kThreads, kSamples };

}  // namespace sonde::query
