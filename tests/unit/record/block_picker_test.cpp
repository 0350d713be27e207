#include "collector/tracing/heap/block_picker.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace sonde::collector {
namespace {

constexpr std::array<std::size_t, 8> kSizes = {0, 3, 40, 499, 500, 999, 1000, 5000};

// Threads allocate the same sizes in turn, which a fixed stride would fall in step with.
void expect_fair(std::uint32_t distance, int threads, int rounds) {
  std::mt19937_64 seeds(distance);
  std::array<double, kSizes.size()> picked{};
  for (int thread = 0; thread < threads; ++thread) {
    BlockPicker picker;
    picker.start(distance, seeds());
    for (std::size_t turn = 0; turn < rounds * kSizes.size(); ++turn) {
      const std::size_t size = kSizes[turn % kSizes.size()];
      picked[turn % kSizes.size()] += !picker.skips(size) && picker.picks(size);
    }
  }
  for (std::size_t i = 0; i < kSizes.size(); ++i) {
    const double chance = std::min(1.0, std::max(1.0, 1.0 * kSizes[i]) / distance);
    const double expected = chance * threads * rounds;
    EXPECT_NEAR(picked[i], expected, 5 * std::sqrt(expected * (1 - chance)))
        << kSizes[i] << " bytes at a distance of " << distance;
  }
}

TEST(BlockPicker, PicksInProportionToSize) {
  for (const std::uint32_t distance : {1, 2, 7, 1000, 1001, 65536}) expect_fair(distance, 1, 50000);
}

TEST(BlockPicker, IsFairToThreadsThatAllocateLittle) {
  for (const std::uint32_t distance : {7, 1000, 65536}) expect_fair(distance, 50000, 1);
}

}  // namespace
}  // namespace sonde::collector
