#pragma once

#include <unordered_map>

#include "model/profile.h"
#include "record/settings.h"

namespace sonde::record {

// Leaves out what the settings do not ask for: some descendants, or CPU time altogether. As in a
// pause, sampling goes on, so that the audit can account for the kernel's count.
class Following {
 public:
  explicit Following(const Settings& settings)
      : follows_(settings.follows), keeps_cpu_time_(settings.keeps_cpu_time) {}

  // Call this before samples are written. It gives new processes their lineages.
  void drop_unwanted(model::Profile& profile);

 private:
  struct Image {
    bool is_followed = true;
    unsigned forks = 0;
  };

  std::string lineage_of(const model::Profile& profile, const model::Process& process);
  void judge_new_processes(model::Profile& profile);
  void drop_heap_levels(Table<model::HeapLevel>& levels);

  const Settings::Follows follows_;
  const bool keeps_cpu_time_;
  Table<Image, model::ProcessId> images_;
  std::unordered_map<std::uint32_t, model::ProcessId> latest_by_pid_;
  std::size_t heap_levels_kept_ = 0;
};

}  // namespace sonde::record
