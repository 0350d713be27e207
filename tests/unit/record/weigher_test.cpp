#include "record/preload/weigher.h"

#include <gtest/gtest.h>

#include <random>

#include "base/durations.h"
#include "record/clock.h"

namespace sonde::record {
namespace {

class WeigherTest : public testing::Test {
 protected:
  model::ThreadId add_thread() {
    return intake_.tasks().add_thread({process_}, model::Engine::kPreload);
  }

  model::StackId called_from(std::uint64_t site) {
    const model::ModuleId app = tables_.module({.path = "app"});
    return tables_.stack(tables_.stack({}, tables_.location(app, site)), tables_.location(app, 0));
  }

  // A thread that used `cpu_ms` and got `samples`, each an estimate of `estimate_ms`, and then
  // ran on without any.
  void run_thread(double cpu_ms, int samples, int estimate_ms, double silent_ms = 0) {
    const model::ThreadId thread = add_thread();
    weigher_.begin(thread, 0);
    for (int i = 1; i <= samples; ++i) {
      weigher_.read_clock(thread, static_cast<std::int64_t>(cpu_ms * kMillisecond) * i / samples);
      weigher_.add({{.stack = code_, .thread = thread, .value = estimate_ms * kMillisecond}});
    }
    weigher_.read_clock(thread, static_cast<std::int64_t>((cpu_ms + silent_ms) * kMillisecond));
  }

  double milliseconds(bool placed) {
    for (const Weigher::Estimate& weighed : weigher_.settle(true)) settled_.push_back(weighed);
    double sum = 0;
    for (const Weigher::Estimate& weighed : settled_) {
      if (!weighed.is_system && (weighed.sample.stack == code_) == placed)
        sum += static_cast<double>(weighed.sample.value);
    }
    return sum / kMillisecond;
  }

  ingest::Intake intake_{{}, 0};
  ingest::CodeTables& tables_ = intake_.code();
  model::ProcessId process_ = intake_.tasks().add_process({});
  Weigher weigher_{intake_, kMillisecond, 4 * kMillisecond};
  model::StackId code_ = called_from(1);
  model::StackId other_code_ = called_from(2);
  std::vector<Weigher::Estimate> settled_;
};

TEST_F(WeigherTest, ScalesSamplesToTheClockOfTheirThread) {
  run_thread(400, 440, 1);
  run_thread(100, 24, 4);
  EXPECT_NEAR(milliseconds(true), 500, 0.01);
  EXPECT_NEAR(milliseconds(false), 0, 0.01);
}

TEST_F(WeigherTest, ChargesWhatTheTicksMissedToTheKernelAndNotToUserCode) {
  const model::ThreadId thread = add_thread();
  for (int i = 0; i < 110; ++i) {
    const bool is_tick = i < 10;
    weigher_.add({{.stack = code_, .thread = thread, .value = (is_tick ? 4 : 1) * kMillisecond},
                  is_tick,
                  !is_tick});
  }
  weigher_.read_clock(thread, 170 * kMillisecond);
  EXPECT_NEAR(milliseconds(true), 100, 1);
}

// Each takes 200 ms, but only every other tick meets the second.
TEST_F(WeigherTest, GivesEachPhaseItsTimeHoweverOftenTicksMeetIt) {
  const model::ThreadId thread = add_thread();
  for (int ms = 4; ms <= 400; ms += ms < 200 ? 4 : 8) {
    weigher_.read_clock(thread, ms * kMillisecond);
    weigher_.add(
        {{.stack = ms <= 200 ? code_ : other_code_, .thread = thread, .value = 4 * kMillisecond}});
  }
  EXPECT_NEAR(milliseconds(true), 200, 4.01);
}

// The system call takes as long as the work before it.
TEST_F(WeigherTest, GivesALongSystemCallAllOfItsTime) {
  const model::ThreadId thread = add_thread();
  for (int ms = 4; ms <= 148; ms += 4) {
    weigher_.read_clock(thread, ms * kMillisecond);
    weigher_.add({{.stack = code_, .thread = thread, .value = 4 * kMillisecond}});
  }
  weigher_.read_clock(thread, 296 * kMillisecond, 148 * kMillisecond);
  weigher_.add({{.stack = other_code_, .thread = thread, .value = 148 * kMillisecond}, true});
  EXPECT_NEAR(milliseconds(true), 148, 4);
}

// A phase of 200 ms in the kernel, and one of 200 ms that is half user time.
class WeigherPhasesTest : public WeigherTest {
 protected:
  void run_phases(int ms_between_later_ticks) {
    const model::ThreadId thread = add_thread();
    for (int ms = 2; ms <= 400; ms += 2) {
      const bool is_later = ms > 200;
      model::Sample sample = {.stack = is_later ? other_code_ : code_, .thread = thread};
      weigher_.read_clock(thread, ms * kMillisecond);
      sample.value = is_later ? kMillisecond : 0;
      weigher_.add({sample, false, true});
      sample.value = ms % (is_later ? ms_between_later_ticks : 4) == 0 ? 4 * kMillisecond : 0;
      weigher_.add({sample, true});
    }
    settled_ = weigher_.settle(true);
  }

  double milliseconds_of(model::StackId stack) const {
    std::int64_t sum = 0;
    for (const auto& each : settled_) sum += each.sample.stack == stack ? each.sample.value : 0;
    return static_cast<double>(sum) / kMillisecond;
  }
};

TEST_F(WeigherPhasesTest, KeepsSystemTimeInItsPhase) {
  run_phases(20);
  EXPECT_NEAR(milliseconds_of(code_), 200, 2);
  EXPECT_NEAR(milliseconds_of(other_code_), 200, 2);
}

TEST_F(WeigherPhasesTest, BlamesNoPhaseForTheSystemTimeOfOneThatEvadesTicks) {
  run_phases(100);
  EXPECT_NEAR(milliseconds_of(code_), 200, 2);
  EXPECT_NEAR(milliseconds_of(other_code_), 110, 4);
  EXPECT_NEAR(milliseconds_of(tables_.marker_stack(model::Marker::kUnplaced)), 90, 4);
}

// The bursts of one function are far shorter than a tick, and those of the other longer.
TEST_F(WeigherTest, FavoursNoFunctionForTheLengthOfItsBursts) {
  constexpr std::int64_t kTick = 4 * kMillisecond;
  const model::ThreadId thread = add_thread();
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same run each time
  std::int64_t time_ns = 0;
  std::int64_t cpu_ns = 0;
  std::int64_t brief_ns = 0;
  const auto sleep_and_run = [&](model::StackId stack, std::int64_t length_ns) {
    time_ns += static_cast<std::int64_t>(random() % (2 * kTick));
    for (std::int64_t at_ns = kTick - time_ns % kTick; at_ns <= length_ns; at_ns += kTick) {
      weigher_.read_clock(thread, cpu_ns + at_ns);
      weigher_.add({{stack, thread, time_ns + at_ns, kTick}});
    }
    time_ns += length_ns;
    cpu_ns += length_ns;
  };
  while (cpu_ns < 100 * kSecond) {
    const bool is_brief = random() % 16 != 0;
    sleep_and_run(is_brief ? code_ : other_code_, is_brief ? kTick / 10 : 3 * kTick / 2);
    brief_ns += is_brief ? kTick / 10 : 0;
  }
  EXPECT_NEAR(milliseconds(true) * kMillisecond / static_cast<double>(cpu_ns),
              static_cast<double>(brief_ns) / static_cast<double>(cpu_ns), 0.01);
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

TEST_F(WeigherTest, BlamesNoSampleForTheTimeOfAThreadThatEvadesTicks) {
  run_thread(2000, 50, 4);
  EXPECT_NEAR(milliseconds(true), 200, 0.01);
  EXPECT_NEAR(milliseconds(false), 1800, 0.01);
  EXPECT_TRUE(weigher_.tick_watch().warn(2000 * kMillisecond));
}

// Every tick meets it, and yet its clock shows only 70% of the time.
TEST_F(WeigherTest, TellsAThreadThatIsRobbedFromOneThatSleepsBetweenTicks) {
  for (const bool is_robbed : {true, false}) {
    const model::ThreadId thread = add_thread();
    for (int ms = 4; ms <= 400; ms += 4) {
      weigher_.read_clock(thread, ms * kMillisecond * 7 / 10);
      if (is_robbed) weigher_.note_stolen(thread, 4 * kMillisecond * 3 / 10);
      weigher_.add({{code_, thread, ms * kMillisecond, 4 * kMillisecond}});
    }
    settled_.clear();
    EXPECT_NEAR(milliseconds(true), is_robbed ? 280 : 0, 0.01);
  }
}

// In each of ten stretches, a tenth of the time is the kernel's.
TEST_F(WeigherTest, KeepsSystemTimeThatNoTickMeetsFromUserCode) {
  const model::ThreadId thread = add_thread();
  for (int stretch = 1; stretch <= 10; ++stretch) {
    for (int i = 0; i < 180; ++i) {
      weigher_.add({{.stack = code_, .thread = thread, .value = kMillisecond}, false, true});
    }
    weigher_.read_clock(thread, stretch * 200 * kMillisecond);
    for (const Weigher::Estimate& weighed : weigher_.settle(false)) settled_.push_back(weighed);
  }
  EXPECT_NEAR(milliseconds(true), 1800, 40);
  EXPECT_NEAR(milliseconds(false), 0, 0.01);
}

}  // namespace
}  // namespace sonde::record
