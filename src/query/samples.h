#pragma once

// Operations on the rows of sample tables.

#include "model/profile.h"

namespace sonde::query {

// Leaves one row for each metric, thread, stack and resource, with the time and CPU of its first
// sample.
void sum_by_thread_and_stack(model::Profile& profile);

std::size_t sample_count(const model::Profile& profile);

// How much of the samples a view or an export needs. Less detail takes less memory.
enum class Detail { kStacks, kThreads, kSamples };

}  // namespace sonde::query
