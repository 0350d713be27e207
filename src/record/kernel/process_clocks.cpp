#include "record/kernel/process_clocks.h"

#include <algorithm>
#include <optional>

#include "record/clock.h"
#include "record/task_status.h"

namespace sonde::record::kernel {

namespace {

std::int64_t cpu_with_children_ns(std::uint32_t pid) {
  const std::optional<TaskStatus> status = read_task_status(pid, pid);
  return status ? status->reaped_cpu_ns + process_cpu_ns(static_cast<pid_t>(pid)).value_or(0) : 0;
}

}  // namespace

void ProcessClocks::begin(std::uint32_t pid) {
  const std::optional<std::int64_t> cpu_ns = process_cpu_ns(static_cast<pid_t>(pid));
  if (cpu_ns && last_ns_.emplace(pid, *cpu_ns).second) before_ns_ += cpu_with_children_ns(pid);
}

// A parent gets all the time of a child that it waits for, however brief that was.
std::int64_t ProcessClocks::read_with_children() const {
  constexpr std::size_t kMostProcesses = 256;  // the rings fill meanwhile
  if (last_ns_.size() > kMostProcesses) return 0;
  std::int64_t sum_ns = 0;
  for (const auto& [pid, cpu_ns] : last_ns_) sum_ns += cpu_with_children_ns(pid);
  return sum_ns - before_ns_;
}

ExactTime ProcessClocks::read(perf::Tasks& tasks) {
  std::unordered_map<std::uint32_t, std::int64_t> now_ns;
  for (const auto& [tid, thread] : tasks.threads()) {
    const std::uint32_t pid = thread.process->pid;
    const auto [entry, is_new] = now_ns.emplace(pid, 0);
    if (!is_new) continue;
    const std::optional<std::int64_t> cpu_ns = process_cpu_ns(static_cast<pid_t>(pid));
    // A process that is gone has taken its last moments with it, and its number may be another's.
    const bool is_gone = !cpu_ns || *cpu_ns < last_ns_[pid];
    entry->second = is_gone ? last_ns_[pid] : *cpu_ns;
    sum_.cpu_ns += entry->second - last_ns_[pid];
    sum_.is_whole &= !is_gone;
  }
  // One that is about to call exec is not among the tasks yet.
  for (const auto& [pid, cpu_ns] : last_ns_) {
    if (tasks.is_running_or_awaited(pid)) now_ns.emplace(pid, cpu_ns);
  }
  last_ns_ = std::move(now_ns);
  return sum_.is_whole ? sum_ : ExactTime{std::max(sum_.cpu_ns, read_with_children())};
}

}  // namespace sonde::record::kernel
