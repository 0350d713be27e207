// Runs made-up programs past the throttle, and compares the stacks that it gives with the true
// ones.

#include "collector/walk_throttle.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <vector>

namespace sonde::collector {
namespace {

constexpr std::uint64_t kPeriodNs = 1'000'000;
constexpr std::uint64_t kFrameNs = 5;

struct Phase {
  std::uint64_t frames;
  std::uint64_t stack_bytes;
  double mean_samples;
};

// Returns the share of the samples that were walked.
double expect_true_shares(const std::vector<Phase>& phases) {
  constexpr double kSamples = 400'000;
  WalkThrottle<std::size_t> throttle{};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  std::vector<double> truth(phases.size());
  std::vector<double> seen(phases.size());
  double walks = 0;
  for (int samples = 0; samples < kSamples;) {
    const std::size_t now = random() % phases.size();
    const Phase& phase = phases[now];
    for (int left = std::poisson_distribution(phase.mean_samples)(random); left > 0; --left) {
      auto& group = throttle.group_of(phase.stack_bytes, false);
      const std::size_t* repeated = group.repeat(kPeriodNs);
      if (!repeated) group.note_walk(now, {phase.frames, phase.frames * kFrameNs, false});
      walks += !repeated;
      ++seen[repeated ? *repeated : now];
      ++truth[now];
      ++samples;
    }
  }
  for (std::size_t index = 0; index < phases.size(); ++index) {
    EXPECT_NEAR(seen[index] / kSamples, truth[index] / kSamples, 0.015) << index;
  }
  return walks / kSamples;
}

TEST(WalkThrottle, TakesNothingFromShallowCode) {
  for (const double length : {0.1, 3.0, 100.0}) {
    const double walked = expect_true_shares({{200'000, 6'400'000, length}, {5, 500, length}});
    EXPECT_NEAR(walked, 0.525, 0.02);
  }
}

TEST(WalkThrottle, FavoursNoneOfTheStacksInOneGroup) {
  for (const double length : {0.1, 1.0, 3.0, 10.0, 100.0}) {
    EXPECT_LT(expect_true_shares({{30'000, 0, length}, {5, 0, 3 * length}}), 0.95) << length;
    EXPECT_LT(expect_true_shares({{60'000, 1 << 21, length}, {20'000, 1 << 21, length}}), 0.5);
  }
}

TEST(WalkThrottle, KeepsDeepWalksToATwentiethWhateverAFrameCosts) {
  constexpr std::uint64_t kSamples = 100'000;
  constexpr std::uint64_t kFrames = 20'000;
  for (const std::uint64_t frame_ns : {kFrameNs, 4 * kFrameNs, 100 * kFrameNs}) {
    WalkThrottle<int> throttle{};
    auto& group = throttle.group_of(0, false);
    const std::uint64_t walk_ns = kFrames * frame_ns;
    double walked_ns = 0;
    for (std::uint64_t sample = 0; sample < kSamples; ++sample) {
      if (group.repeat(kPeriodNs)) continue;
      group.note_walk(0, {kFrames, walk_ns, walk_ns > kPeriodNs / 2});
      walked_ns += static_cast<double>(walk_ns);
    }
    EXPECT_NEAR(walked_ns / (kSamples * kPeriodNs), 0.05, 0.01) << frame_ns;
  }
}

}  // namespace
}  // namespace sonde::collector
