#include "record/preload/task_clock.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>
#include <vector>

#include "base/durations.h"
#include "base/parallel.h"
#include "record/clock.h"
#include "record/perf_event.h"
#include "record/preload/timer_clock.h"
#include "record/procfs.h"
#include "wire/records.h"

namespace sonde::record {
namespace {

// Some periods are nearly in step with the program, so none is kept for long. That goes by the
// event's count: a clock that keeps meeting the kernel's part of a cycle raises no signals to
// count.
constexpr std::int64_t kPeriodsBetweenChanges = 24;
constexpr double kPeriodSpread = 0.25;
// The spread grows by this with each change. A run with few changes then still has its rate.
constexpr double kFirstSpread = 0.05;
// For the files that the recorder itself opens.
constexpr rlim_t kSpareDescriptors = 32;

// In user code only: a signal raised in the kernel would end system calls early.
Descriptor open_task_clock(std::uint32_t tid, std::uint64_t period_ns) {
  perf_event_attr event = disabled_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  event.sample_period = period_ns;
  event.remove_on_exec = 1;  // the next program may have no handler
  return open_event(event, tid, kAnyCpu);
}

// The collector's signal, or 0 if the process runs another program by now: an exec deletes the
// collector's timers. They also show the number that an emulator has for its guest's signal.
int signal_of_collector(const TaskClocks::Target& target) {
  static const bool kernel_lists_timers = access("/proc/self/timers", F_OK) == 0;
  if (kernel_lists_timers) return signal_of_timer(target.pid, timer_clock());
  return target.is_emulated ? 0 : wire::kSampleSignal;
}

}  // namespace

TaskClocks::TaskClocks(std::int64_t period_ns) : period_ns_(period_ns), random_(monotonic_ns()) {}

// So that sampling cannot fall into step with a program that has a period of its own.
std::uint64_t TaskClocks::random_period(std::uint64_t changes) {
  const double spread = std::min(kFirstSpread * static_cast<double>(changes + 1), kPeriodSpread);
  std::uniform_real_distribution factor(1 - spread, 1 + spread);
  return static_cast<std::uint64_t>(static_cast<double>(period_ns_) * factor(random_));
}

// The signals queue up in a thread that blocks them by inline assembly, until maintain() notices.
bool TaskClocks::has_room(const SignalState& state) const {
  constexpr std::size_t kThreadsAtOnce = 4;
  const std::uint64_t ours = kSecond / period_ns_ * std::min(core_count(), kThreadsAtOnce);
  return state.room_in_queue >= std::max<std::uint64_t>(ours, 2 * wire::kSignalsBetweenNotices);
}

bool TaskClocks::are_allowed() const {
  return static_cast<bool>(open_event(disabled_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK),
                                      kOwnThread, kAnyCpu));
}

std::optional<TaskClocks::Clock> TaskClocks::open_clock(const Target& target) {
  const std::uint64_t period_ns = random_period(0);
  Descriptor event = open_task_clock(target.tid, period_ns);
  if (!event) {
    is_refused_ = errno != ESRCH && errno != EMFILE && !open_task_clock(kOwnThread, period_ns_);
    return std::nullopt;
  }
  const SignalState state = read_signal_state(target.pid, target.tid);
  if (state.caught == 0) return std::nullopt;
  if (!has_room(state)) {
    has_lacked_room_ = true;
    without_room_.insert(target.pid);
    return std::nullopt;
  }
  return Clock{.event = std::move(event),
               .pid = target.pid,
               .tid = target.tid,
               .period_ns = period_ns,
               .caught = state.caught};
}

bool TaskClocks::start(Clock& clock, int signal) {
  clock.signal = signal;
  const f_owner_ex owner = {F_OWNER_TID, static_cast<pid_t>(clock.tid)};
  const int fd = clock.event.get();
  return signal != 0 && has_signal(clock.caught, signal) && fcntl(fd, F_SETOWN_EX, &owner) == 0 &&
         fcntl(fd, F_SETSIG, signal) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0 &&
         ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

void TaskClocks::attach(std::span<const Target> targets) {
  if (targets.empty()) return;
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  std::vector<std::pair<Target, Clock>> opened;
  for (const Target& target : targets) {
    if (is_refused_ || is_resting_ || without_room_.contains(target.pid) || target.tid == 0 ||
        clocks_.contains(target.thread) ||
        clocks_.size() + opened.size() + kSpareDescriptors >= descriptors.rlim_cur) {
      continue;
    }
    if (std::optional<Clock> clock = open_clock(target))
      opened.emplace_back(target, std::move(*clock));
  }
  // A thread may have called exec since it wrote to us. Now that its event is open, a later exec
  // removes that, so it is enough to check once.
  std::unordered_map<std::uint32_t, int> signals;
  for (auto& [target, clock] : opened) {
    const auto [known, is_new] = signals.try_emplace(target.pid);
    if (is_new) known->second = signal_of_collector(target);
    if (start(clock, known->second)) clocks_[target.thread] = std::move(clock);
  }
}

void TaskClocks::rest() {
  clocks_.clear();
  is_resting_ = true;
}

bool TaskClocks::is_short_of_room(std::uint32_t pid) const {
  const SignalState state = read_signal_state(pid, pid);
  return state.caught != 0 && !has_room(state);
}

// Each process has a limit of its own on the one queue.
void TaskClocks::check_queue(std::uint32_t pid) {
  if (clocks_.empty() || without_room_.contains(pid) || !is_short_of_room(pid)) return;
  std::set<std::uint32_t> processes;
  for (const auto& [thread, clock] : clocks_) processes.insert(clock.pid);
  for (const std::uint32_t other : processes) {
    if (is_short_of_room(other)) without_room_.insert(other);
  }
  const auto lacks_room = [this](const auto& entry) {
    return without_room_.contains(entry.second.pid);
  };
  has_lacked_room_ |= std::erase_if(clocks_, lacks_room) > 0;
}

std::int64_t TaskClocks::count_signal(model::ThreadId thread) {
  const auto found = clocks_.find(thread);
  if (found == clocks_.end()) return period_ns_;
  Clock& clock = found->second;
  ++clock.signals;
  clock.was_heard = true;
  clock.is_counting = true;
  clock.silent_periods = 0;
  return static_cast<std::int64_t>(clock.period_ns + std::exchange(clock.dropped_ns, 0));
}

bool TaskClocks::is_running(model::ThreadId thread) const {
  const auto found = clocks_.find(thread);
  return found != clocks_.end() && found->second.silent_periods < kMostSilentPeriods;
}

bool TaskClocks::read_count(Clock& clock) {
  const std::uint64_t before = clock.count_ns;
  const bool was_read = read(clock.event.get(), &clock.count_ns, sizeof clock.count_ns) > 0;
  clock.is_counting = clock.count_ns != before;
  return was_read;
}

void TaskClocks::vary_periods() {
  // Reading a count interrupts the thread, and tracing wakes the recorder much more often.
  const std::int64_t now_ns = monotonic_ns();
  if (now_ns - varied_at_ns_ < kPeriodsBetweenChanges * period_ns_) return;
  varied_at_ns_ = now_ns;
  for (auto& [thread, clock] : clocks_) {
    // Idle threads cost no call here. maintain() notices when one runs again without a signal.
    if (!clock.is_counting) continue;
    read_count(clock);
    const auto passed_ns = static_cast<std::int64_t>(clock.count_ns - clock.count_at_change_ns);
    if (passed_ns < kPeriodsBetweenChanges * period_ns_) continue;
    // The kernel drops the part of the old period that has run, which is half of it on average.
    const auto period_ns = static_cast<double>(clock.period_ns);
    const double user_share = clock.signals * period_ns / static_cast<double>(passed_ns);
    clock.dropped_ns += static_cast<std::uint64_t>(std::min(user_share, 1.0) * period_ns / 2);
    clock.period_ns = random_period(++clock.changes);
    ioctl(clock.event.get(), PERF_EVENT_IOC_PERIOD, &clock.period_ns);
    clock.silent_periods += std::exchange(clock.signals, 0) == 0;
    clock.count_at_change_ns = clock.count_ns;
  }
}

bool TaskClocks::is_piling_up(Clock& clock) {
  if (std::exchange(clock.was_heard, false)) return false;
  if (!read_count(clock)) return true;
  return std::exchange(clock.count_at_check_ns, clock.count_ns) != clock.count_ns &&
         has_signal(read_signal_state(clock.pid, clock.tid).pending, clock.signal);
}

void TaskClocks::maintain() {
  is_resting_ = false;
  without_room_.clear();
  std::set<std::uint32_t> active;
  for (const auto& [thread, clock] : clocks_) {
    if (clock.was_heard) active.insert(clock.pid);
  }
  for (const std::uint32_t pid : active) check_queue(pid);

  for (auto entry = clocks_.begin(); entry != clocks_.end();) {
    entry = is_piling_up(entry->second) ? clocks_.erase(entry) : std::next(entry);
  }
}

}  // namespace sonde::record
