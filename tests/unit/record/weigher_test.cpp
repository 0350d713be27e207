#include "record/preload/weigher.h"

#include <gtest/gtest.h>

#include "base/durations.h"
#include "record/clock.h"

namespace sonde::record {
namespace {

class WeigherTest : public testing::Test {
 protected:
  // A thread that used `cpu_ms` and got `samples`, each an estimate of `estimate_ms`, and then
  // ran on without any.
  void run_thread(double cpu_ms, int samples, int estimate_ms, double silent_ms = 0) {
    const model::ThreadId thread = profile_.threads.add({});
    weigher_.begin(thread, 0);
    for (int i = 1; i <= samples; ++i) {
      weigher_.read_clock(thread, static_cast<std::int64_t>(cpu_ms * kMillisecond) * i / samples);
      weigher_.add({{.stack = code_, .thread = thread, .value = estimate_ms * kMillisecond}});
    }
    weigher_.read_clock(thread, static_cast<std::int64_t>((cpu_ms + silent_ms) * kMillisecond));
  }

  double milliseconds(bool placed) {
    weigher_.settle(true);
    const model::SampleTable& table = builder_.samples(model::user_metric());
    double sum = 0;
    for (std::size_t row = 0; row < table.size(); ++row) {
      if ((table.stack[row] == code_) == placed) sum += static_cast<double>(table.value[row]);
    }
    return sum / kMillisecond;
  }

  model::Profile profile_;
  model::Builder builder_{profile_};
  Weigher weigher_{builder_, kMillisecond};
  model::StackId code_ = builder_.stack({}, builder_.location(builder_.module({.path = "app"}), 1));
};

TEST_F(WeigherTest, ScalesSamplesToTheClockOfTheirThread) {
  run_thread(400, 440, 1);
  run_thread(100, 24, 4);
  EXPECT_NEAR(milliseconds(true), 500, 0.01);
  EXPECT_NEAR(milliseconds(false), 0, 0.01);
}

TEST_F(WeigherTest, ChargesWhatTheTicksMissedToTheKernelAndNotToUserCode) {
  const model::ThreadId thread = profile_.threads.add({});
  for (int i = 0; i < 110; ++i) {
    const bool is_tick = i < 10;
    weigher_.add({{.stack = code_, .thread = thread, .value = (is_tick ? 4 : 1) * kMillisecond},
                  is_tick,
                  !is_tick});
  }
  weigher_.read_clock(thread, 170 * kMillisecond);
  EXPECT_NEAR(milliseconds(true), 100, 1);
}

TEST_F(WeigherTest, LetsShortThreadsStandForThoseThatNoTickHit) {
  for (int i = 0; i < 800; ++i) run_thread(0.5, i % 8 == 0 ? 1 : 0, 4);
  EXPECT_NEAR(milliseconds(true), 400, 0.01);
}

TEST_F(WeigherTest, BlamesNoSampleForALongSilence) {
  run_thread(400, 400, 1, 1600);
  EXPECT_NEAR(milliseconds(true), 400, 0.01);
  EXPECT_NEAR(milliseconds(false), 1600, 0.01);
  EXPECT_FALSE(weigher_.is_thinly_sampled());
}

TEST_F(WeigherTest, KeepsTheTotalOfAThreadThatEvadesTicksAndSaysSo) {
  run_thread(2000, 50, 4);
  EXPECT_NEAR(milliseconds(true), 2000, 0.01);
  EXPECT_TRUE(weigher_.is_thinly_sampled());
}

}  // namespace
}  // namespace sonde::record
