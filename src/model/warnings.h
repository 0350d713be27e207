#pragma once

#include "model/run.h"

namespace sonde::model {

// Marks a run whose CPU time has stacks that nobody measured. Its call counts are exact.
inline Warning inferred_stacks_warning() {
  return {"Stacks are inferred from call counts, as if all calls of a function took equally long.",
          "'sonde record' measures real stacks."};
}

// Marks a run whose system time no sample could see.
inline Warning unplaced_system_time_warning() {
  return {
      "Time in the kernel has no stacks and is shown as [unplaced], because "
      "kernel.perf_event_paranoid lets this user sample only user space.",
      "To see who spent it, record as root or with that setting at 1, or use --engine preload."};
}

}  // namespace sonde::model
