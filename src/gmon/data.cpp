#include "gmon/data.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/hash_index.h"
#include "base/id.h"

namespace sonde::gmon {
namespace {

// Keeps the order, which decides ties in gprof's listings.
void combine_arcs(std::vector<Arc>& arcs) {
  Table<Arc> combined;
  HashIndex<Id<Arc>> index;
  for (const Arc& arc : arcs) {
    const Id<Arc> id = index.find_or_add(
        mix_hash(arc.from, arc.to),
        [&](Id<Arc> row) { return combined[row].from == arc.from && combined[row].to == arc.to; },
        [&] { return combined.add({arc.from, arc.to}); });
    combined[id].count += arc.count;
  }
  arcs.assign(combined.begin(), combined.end());
}

}  // namespace

void combine_histograms(std::vector<Histogram>& histograms) {
  std::ranges::sort(histograms, {}, &Histogram::low);
  std::vector<Histogram> combined;
  for (Histogram& next : histograms) {
    if (combined.empty() || combined.back().high <= next.low) {
      combined.push_back(std::move(next));
      continue;
    }
    Histogram& last = combined.back();
    if (last.low != next.low || last.high != next.high || last.bins.size() != next.bins.size()) {
      throw Error("histograms of {:#x}-{:#x} in {} bins and of {:#x}-{:#x} in {} bins overlap",
                  last.low, last.high, last.bins.size(), next.low, next.high, next.bins.size());
    }
    std::ranges::transform(last.bins, next.bins, last.bins.begin(), std::plus());
  }
  histograms = std::move(combined);
}

void add(Data& sum, Data part) {
  if (sum.histograms.empty()) sum.clock = part.clock;
  if (!part.histograms.empty() && part.clock != sum.clock) {
    throw Error("samples of 1/{} {} and of 1/{} {} do not mix", sum.clock.rate, sum.clock.unit,
                part.clock.rate, part.clock.unit);
  }
  std::ranges::move(part.histograms, std::back_inserter(sum.histograms));
  combine_histograms(sum.histograms);
  sum.arcs.insert(sum.arcs.end(), part.arcs.begin(), part.arcs.end());
  combine_arcs(sum.arcs);
  for (const auto& [address, count] : part.block_counts) sum.block_counts[address] += count;
}

std::uint64_t sample_count(const Data& data) {
  std::uint64_t count = 0;
  for (const Histogram& histogram : data.histograms) {
    count = std::accumulate(histogram.bins.begin(), histogram.bins.end(), count);
  }
  return count;
}

// profil(3) counts addresses in steps of two bytes, and scales them by a 16-bit fraction. For the
// C library's histograms, of about two steps a bin, that fraction's rounding is repeated here: in
// a large program it moves the last bins by several instructions.
std::uint64_t bin_address(const Histogram& histogram, std::size_t bin) {
  constexpr std::uint64_t kStep = 2;
  constexpr double kWholeFraction = 65536;
  const std::uint64_t steps = std::max<std::uint64_t>((histogram.high - histogram.low) / kStep, 1);
  double bins_per_step = static_cast<double>(histogram.bins.size()) / static_cast<double>(steps);
  if (std::abs(bins_per_step - 0.5) < 0.01) {
    bins_per_step = std::floor(bins_per_step * kWholeFraction) / kWholeFraction;
  }
  const auto step = static_cast<std::uint64_t>(std::ceil(static_cast<double>(bin) / bins_per_step));
  return histogram.low + kStep * std::min(step, steps - 1);
}

}  // namespace sonde::gmon
