#include "record/preload/tracing/critical_path.h"

#include <gtest/gtest.h>

#include "base/durations.h"

namespace sonde::record {
namespace {

// A thread waits for a lock from 1 ms to 51 ms, while the holder works.
class LockHolder : public testing::Test {
 protected:
  static constexpr WakeKey kLock = 1;
  static constexpr model::StackId kHolding{100};
  static constexpr model::StackId kWaiting{101};

  TracedEvent event(model::ThreadId thread, std::int64_t time_ms, model::StackId stack = {}) const {
    return {process_, thread, time_ms * kMillisecond, stack};
  }

  void hold_and_release() {
    path_.begin_thread(event(holder_, 0), {}, true);
    path_.begin_thread(event(waiter_, 0), {}, false);
    path_.begin_wait(event(waiter_, 1, kWaiting).sample(0));
    for (int time_ms = 1; time_ms <= 50; ++time_ms)
      path_.note_sample(event(holder_, time_ms, kHolding));
    path_.note_wake(kLock, event(holder_, 50));
  }

  std::int64_t end_and_sum_holding() {
    path_.end_wait_by(kLock, event(waiter_, 51, kWaiting).sample(50 * kMillisecond), true);
    path_.note_end_of_command(event(waiter_, 51));
    path_.write(51 * kMillisecond);
    const model::SampleTable& table = intake_.sink().table(model::metric("critical"));
    std::int64_t sum = 0;
    for (std::size_t row = 0; row < table.size(); ++row)
      sum += table.stack[row] == kHolding ? table.value[row] : 0;
    return sum;
  }

  ingest::Intake intake_{{}, 0};
  const model::ProcessId process_ = intake_.tasks().add_process({});
  const model::ThreadId holder_ = intake_.tasks().add_thread({process_}, model::Engine::kPreload);
  const model::ThreadId waiter_ = intake_.tasks().add_thread({process_}, model::Engine::kPreload);
  CriticalPath path_{intake_, kMillisecond};
};

TEST_F(LockHolder, IsOnTheCriticalPath) {
  hold_and_release();
  EXPECT_EQ(end_and_sum_holding(), 50 * kMillisecond);
}

TEST_F(LockHolder, IsThereTooIfTheWaiterIsSampledOnItsWayOut) {
  hold_and_release();
  path_.note_sample(event(waiter_, 51, kWaiting));
  EXPECT_EQ(end_and_sum_holding(), 50 * kMillisecond);
}

}  // namespace
}  // namespace sonde::record
