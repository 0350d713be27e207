#include "record/preload/wake_watch.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

#include "base/durations.h"
#include "record/task_status.h"

namespace sonde::record {
namespace {

// The first version of the kernel's sched_attr, whose header clashes with libc's.
struct SchedulingAttributes {
  std::uint32_t size;
  std::uint32_t policy;
  std::uint64_t flags;
  std::int32_t nice;
  std::uint32_t priority;
  std::uint64_t runtime_ns;
  std::uint64_t deadline_ns;
  std::uint64_t period_ns;
};

// From Linux 6.12, a thread that wakes preempts one with longer slices. Its share stays the same.
void ask_for_short_slices() {
  SchedulingAttributes own{};
  if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0 || own.policy != SCHED_OTHER) return;
  own.runtime_ns = 100 * kMicrosecond;
  syscall(SYS_sched_setattr, 0, &own, 0);
}

SchedulerCounts read_own_counts() { return read_scheduler_counts(getpid(), gettid()); }

}  // namespace

void WakeWatch::before_sleep() {
  if (!std::exchange(has_asked_for_short_slices_, true)) ask_for_short_slices();
  waited_ns_ = read_own_counts().ready_ns;
}

bool WakeWatch::was_woken_at_once() {
  constexpr std::int64_t kAtOnce = 20 * kMicrosecond;
  constexpr double kKept = 0.995;
  const SchedulerCounts counts = read_own_counts();
  if (counts.turns == 0) return false;
  const std::int64_t wait_ns = counts.ready_ns - waited_ns_;
  at_once_ = kKept * at_once_ + (wait_ns < kAtOnce);
  soon_ = kKept * soon_ + (wait_ns >= kAtOnce && wait_ns < 11 * kAtOnce);
  // That range is ten times as wide, so at most one in twenty is of the wrong kind.
  return wait_ns < kAtOnce && soon_ < at_once_ / 2;
}

}  // namespace sonde::record
