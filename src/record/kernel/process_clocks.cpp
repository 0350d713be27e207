#include "record/kernel/process_clocks.h"

#include <optional>

#include "record/clock.h"

namespace sonde::record::kernel {

void ProcessClocks::begin(std::uint32_t pid) {
  if (const auto cpu_ns = process_cpu_ns(static_cast<pid_t>(pid))) last_ns_.emplace(pid, *cpu_ns);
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
  return sum_;
}

}  // namespace sonde::record::kernel
