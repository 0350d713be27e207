#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace sonde::query {

// A metric over time, for each thread that has samples of it.
struct Timeline {
  struct Track {
    model::ThreadId thread;
    std::int64_t total = 0;
    std::vector<std::int64_t> slices;
  };

  std::int64_t start_ns = 0;
  std::int64_t slice_ns = 0;  // 1, 2 or 5 times a power of ten
  std::vector<Track> tracks;  // in the order of the threads
};

// A slice shorter than a few sampling periods would show gaps where the thread was busy.
std::int64_t shortest_slice_ns(const model::Profile& profile);
// Rounds up to 1, 2 or 5 times a power of ten.
std::int64_t round_slice(std::int64_t least_ns);

// Covers the time from the first sample to the last in at most `most_slices`, which is at least 2.
// Each sample falls whole into the slice in which it was taken.
Timeline timeline(const model::Profile& profile, std::string_view metric, std::size_t most_slices);

}  // namespace sonde::query
