#pragma once

#include <cstdint>
#include <unordered_map>

#include "perf/tasks.h"
#include "record/kernel/stolen_time.h"

namespace sonde::record::kernel {

// Sums the CPU clocks of the sampled processes, which leave out what a host steals.
class ProcessClocks {
 public:
  // What the process has used so far is not of this recording.
  void begin(std::uint32_t pid);
  // Call before each sweep of the tasks.
  ExactTime read(perf::Tasks& tasks);

 private:
  std::int64_t read_with_children() const;

  std::unordered_map<std::uint32_t, std::int64_t> last_ns_;
  std::int64_t before_ns_ = 0;  // of all that have begun, with their children
  ExactTime sum_{.is_whole = true};
};

}  // namespace sonde::record::kernel
