#include "record/following.h"

#include <fmt/core.h>

#include <algorithm>

namespace sonde::record {

// `_fN` for the Nth fork of a program, and `_x1` for an exec.
std::string Following::lineage_of(const model::Profile& profile, const model::Process& process) {
  if (const auto before = latest_by_pid_.find(process.pid);
      before != latest_by_pid_.end() &&
      profile.processes[before->second].parent_pid == process.parent_pid) {
    return profile.processes[before->second].lineage + "_x1";
  }
  const auto found = latest_by_pid_.find(process.parent_pid);
  const model::ProcessId id = found == latest_by_pid_.end() ? model::ProcessId(0) : found->second;
  const model::Process& parent = profile.processes[id];
  // The child of vfork is first seen after its exec.
  return fmt::format("{}_f{}{}", parent.lineage, ++images_[id].forks,
                     process.command == parent.command ? "" : "_x1");
}

void Following::judge_new_processes(model::Profile& profile) {
  while (images_.size() < profile.processes.size()) {
    const model::ProcessId id = images_.add({});
    model::Process& process = profile.processes[id];
    if (follows_ && id.index() > 0) {
      process.lineage = lineage_of(profile, process);
      images_[id].is_followed = follows_(process.name) || follows_(process.lineage);
    }
    latest_by_pid_[process.pid] = id;
  }
}

void Following::drop_heap_levels(Table<model::HeapLevel>& levels) {
  const auto end = std::remove_if(
      levels.begin() + static_cast<std::ptrdiff_t>(heap_levels_kept_), levels.end(),
      [this](const model::HeapLevel& level) { return !images_[level.process].is_followed; });
  heap_levels_kept_ = end - levels.begin();
  levels.resize(heap_levels_kept_);
}

void Following::drop_unwanted(model::Profile& profile) {
  if (!follows_ && keeps_cpu_time_) return;
  judge_new_processes(profile);
  drop_heap_levels(profile.heap_levels);
  model::Audit& audit = profile.runs.begin()->audit;
  for (model::SampleTable& table : profile.samples) {
    const bool is_cpu = table.metric.part_of == "cpu";
    model::keep_samples(table, [&](const model::Sample& sample) {
      const bool is_followed = images_[profile.threads[sample.thread].process].is_followed;
      const bool is_kept = is_followed && (keeps_cpu_time_ || !is_cpu);
      if (!is_kept && is_cpu) audit.paused_cpu_ns += sample.value;
      return is_kept;
    });
  }
  if (!keeps_cpu_time_) audit.kernel_cpu_ns.reset();
  if (!follows_) return;
  std::erase_if(audit.missed_processes,
                [this](const model::MissedProcess& process) { return !follows_(process.name); });
}

}  // namespace sonde::record
