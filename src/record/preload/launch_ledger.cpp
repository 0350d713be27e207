#include "record/preload/launch_ledger.h"

#include "record/obstacles.h"

namespace sonde::record {

using wire::Obstacle;

void LaunchLedger::note_launch(std::uint32_t pid, std::string name, Obstacle obstacle) {
  Entry& entry = open_[pid];
  if (obstacle == Obstacle::kNone && entry.early_starts > 0) {
    --entry.early_starts;
  } else {
    entry.launches.push_back({std::move(name), obstacle});
  }
  if (entry.launches.empty() && entry.early_starts == 0) open_.erase(pid);
}

void LaunchLedger::note_failure(std::uint32_t pid) {
  const auto found = open_.find(pid);
  if (found == open_.end() || found->second.launches.empty()) return;
  found->second.launches.pop_back();
  if (found->second.launches.empty() && found->second.early_starts == 0) open_.erase(found);
}

void LaunchLedger::note_start(std::uint32_t pid) {
  Entry& entry = open_[pid];
  if (!entry.launches.empty() && entry.launches.back().obstacle == Obstacle::kNone) {
    note_failure(pid);  // either way, the launch is settled
  } else {
    ++entry.early_starts;
  }
}

std::vector<model::MissedProcess> LaunchLedger::missed(bool is_last) const {
  std::vector<model::MissedProcess> missed;
  for (const auto& [pid, entry] : open_) {
    for (const Launch& launch : entry.launches) {
      if (launch.obstacle == Obstacle::kNone && !is_last) continue;
      missed.push_back({pid, launch.name, explain(launch.obstacle)});
    }
  }
  return missed;
}

}  // namespace sonde::record
