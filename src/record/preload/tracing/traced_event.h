#pragma once

#include <cstdint>

#include "model/code.h"
#include "model/run.h"

namespace sonde::record {

// Who sent a record of tracing, and when.
struct TracedEvent {
  model::ProcessId process;
  model::ThreadId thread;
  std::int64_t time_ns = 0;
  model::StackId stack;  // for the records that have one
};

}  // namespace sonde::record
