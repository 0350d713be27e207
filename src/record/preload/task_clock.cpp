#include "record/preload/task_clock.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/durations.h"
#include "base/parallel.h"
#include "base/words.h"
#include "record/clock.h"
#include "record/perf_event.h"
#include "record/procfs.h"
#include "wire/arena.h"

namespace sonde::record {
namespace {

// Each change of the period drops the part of it that has run.
constexpr std::uint32_t kSignalsBetweenChanges = 256;
constexpr double kPeriodSpread = 0.05;
// For the files that the recorder itself opens.
constexpr rlim_t kSpareDescriptors = 32;

// In user code only: a signal raised in the kernel would end system calls early.
Descriptor open_task_clock(std::uint32_t tid, std::uint64_t period_ns) {
  perf_event_attr event = disabled_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  event.sample_period = period_ns;
  event.remove_on_exec = 1;  // the next program may have no handler
  return open_event(event, tid, kAnyCpu);
}

bool lists_signal(const std::string& status, std::string_view field, int signal) {
  const auto mask = leading_number<std::uint64_t>(status_field(status, field), 16);
  return (mask >> (signal - 1) & 1) != 0;
}

}  // namespace

TaskClocks::TaskClocks(std::int64_t period_ns) : period_ns_(period_ns), random_(monotonic_ns()) {}

// So that sampling cannot fall into step with a program that has a period of its own.
std::uint64_t TaskClocks::random_period() {
  std::uniform_real_distribution factor(1 - kPeriodSpread, 1 + kPeriodSpread);
  return static_cast<std::uint64_t>(static_cast<double>(period_ns_) * factor(random_));
}

// The signals queue up in a thread that blocks them behind libc's back. Were the queue to overflow
// before maintain() notices, the kernel would send SIGIO instead.
bool TaskClocks::can_queue_signals(std::uint32_t pid) const {
  constexpr std::size_t kThreadsAtOnce = 4;
  rlimit limit{};
  return prlimit(static_cast<pid_t>(pid), RLIMIT_SIGPENDING, nullptr, &limit) == 0 &&
         limit.rlim_cur >= kSecond / period_ns_ * std::min(core_count(), kThreadsAtOnce);
}

void TaskClocks::attach(model::ThreadId thread, std::uint32_t pid, std::uint32_t tid,
                        bool is_emulated) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  if (is_refused_ || tid == 0 || clocks_.contains(thread) ||
      clocks_.size() + kSpareDescriptors >= descriptors.rlim_cur || !can_queue_signals(pid)) {
    return;
  }
  const std::uint64_t period_ns = random_period();
  Descriptor event = open_task_clock(tid, period_ns);
  if (!event) {
    is_refused_ = errno != ESRCH && errno != EMFILE && !open_task_clock(kOwnThread, period_ns_);
    return;
  }
  // The thread may have called exec since it wrote to us. From now on an exec removes the event.
  // An emulator has another number for its guest's signal, which the collector's timers show.
  const int signal = is_emulated ? signal_of_timer(pid, wire::kSampleClock) : wire::kSampleSignal;
  if (signal == 0 || !lists_signal(read_task_file(pid, tid, "status"), "SigCgt:", signal)) return;

  const f_owner_ex owner = {F_OWNER_TID, static_cast<pid_t>(tid)};
  const int fd = event.get();
  if (fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal) == 0 &&
      fcntl(fd, F_SETFL, O_ASYNC) == 0 && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0) {
    clocks_[thread] = {std::move(event), pid, tid, signal, period_ns};
  }
}

std::int64_t TaskClocks::count_signal(model::ThreadId thread) {
  const auto found = clocks_.find(thread);
  if (found == clocks_.end()) return period_ns_;
  ++found->second.signals;
  found->second.was_heard = true;
  return static_cast<std::int64_t>(found->second.period_ns);
}

bool TaskClocks::is_piling_up(Clock& clock) {
  if (std::exchange(clock.was_heard, false)) return false;
  const std::uint64_t before = clock.count_ns;
  if (read(clock.event.get(), &clock.count_ns, sizeof clock.count_ns) < 0) return true;
  return clock.count_ns != before &&
         lists_signal(read_task_file(clock.pid, clock.tid, "status"), "SigPnd:", clock.signal);
}

void TaskClocks::maintain() {
  for (auto entry = clocks_.begin(); entry != clocks_.end();) {
    Clock& clock = entry->second;
    if (clock.signals >= kSignalsBetweenChanges) {
      clock.period_ns = random_period();
      ioctl(clock.event.get(), PERF_EVENT_IOC_PERIOD, &clock.period_ns);
      clock.signals = 0;
    }
    entry = is_piling_up(clock) ? clocks_.erase(entry) : std::next(entry);
  }
}

}  // namespace sonde::record
