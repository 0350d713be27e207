#include "query/timeline.h"

#include <algorithm>
#include <limits>
#include "base/durations.h"

namespace sonde::query {

std::int64_t shortest_slice_ns(const model::Profile& profile) {
  constexpr std::int64_t kPeriodsNs = 5 * kSecond;
  std::int64_t shortest = 1;
  for (const model::Run& run : profile.runs) {
    if (run.rate_hz != 0) shortest = std::max(shortest, kPeriodsNs / run.rate_hz);
  }
  return shortest;
}

std::int64_t round_slice(std::int64_t least_ns) {
  constexpr std::int64_t kLargestPower = 1'000'000'000'000'000'000;
  for (std::int64_t power = 1; power < kLargestPower; power *= 10) {
    for (const int factor : {1, 2, 5}) {
      if (factor * power >= least_ns) return factor * power;
    }
  }
  return least_ns;
}

Timeline timeline(const model::Profile& profile, std::string_view metric, std::size_t most_slices) {
  const std::vector<const model::SampleTable*> tables = profile.tables_of(metric);
  std::int64_t first_ns = std::numeric_limits<std::int64_t>::max();
  std::int64_t last_ns = 0;
  for (const model::SampleTable* table : tables) {
    for (const std::int64_t time_ns : table->time_ns) {
      first_ns = std::min(first_ns, std::max<std::int64_t>(time_ns, 0));
      last_ns = std::max(last_ns, time_ns);
    }
  }
  if (first_ns > last_ns) return {};

  Timeline result;
  // One slice is kept back for the rounding of the start.
  const std::int64_t least_ns = (last_ns - first_ns) / (most_slices - 1) + 1;
  result.slice_ns = round_slice(std::max(least_ns, shortest_slice_ns(profile)));
  result.start_ns = first_ns - first_ns % result.slice_ns;
  const auto slice_at = [&](std::int64_t time_ns) {
    return (std::max(time_ns, first_ns) - result.start_ns) / result.slice_ns;
  };
  for (const model::ThreadId thread : profile.threads.ids()) result.tracks.push_back({thread});
  for (const model::SampleTable* table : tables) {
    for (std::size_t row = 0; row < table->size(); ++row) {
      Timeline::Track& track = result.tracks[table->thread[row].index()];
      if (track.slices.empty()) track.slices.resize(slice_at(last_ns) + 1);
      track.slices[slice_at(table->time_ns[row])] += table->value[row];
      track.total += table->value[row];
    }
  }
  std::erase_if(result.tracks, [](const Timeline::Track& track) { return track.slices.empty(); });
  return result;
}

}  // namespace sonde::query
