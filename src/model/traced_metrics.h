#pragma once

// The metrics of tracing. Each of their rows sums the calls of a short slice of time.

#include "model/samples.h"

namespace sonde::model {

inline Metric alloc_count_metric() { return {"alloc-count", Unit::kEvents}; }
inline Metric alloc_bytes_metric() { return {"alloc-bytes", Unit::kBytes}; }
inline Metric alloc_temporary_metric() { return {"alloc-temporary", Unit::kEvents}; }
inline Metric leak_count_metric() { return {"leak-count", Unit::kEvents}; }
inline Metric leak_bytes_metric() { return {"leak-bytes", Unit::kBytes}; }
inline Metric peak_bytes_metric() { return {"peak-bytes", Unit::kBytes}; }

inline Metric lock_contention_metric() {
  return {"lock-contention", Unit::kNanoseconds, "lock-wait"};
}
inline Metric lock_idle_metric() { return {"lock-idle", Unit::kNanoseconds, "lock-wait"}; }
inline Metric lock_count_metric() { return {"lock-count", Unit::kEvents}; }

inline Metric io_time_metric() { return {"io-time", Unit::kNanoseconds}; }
inline Metric io_count_metric() { return {"io-calls", Unit::kEvents}; }
inline Metric io_read_metric() { return {"io-read-bytes", Unit::kBytes}; }
inline Metric io_write_metric() { return {"io-write-bytes", Unit::kBytes}; }

inline Metric wall_running_metric() { return {"wall-running", Unit::kNanoseconds, "wall"}; }
inline Metric wall_blocked_metric() { return {"wall-blocked", Unit::kNanoseconds, "wall"}; }
inline Metric wall_ready_metric() { return {"wall-ready", Unit::kNanoseconds, "wall"}; }
inline Metric wall_unplaced_metric() { return {"wall-unplaced", Unit::kNanoseconds, "wall"}; }

// Who holds memory is known only at the end. So a recorder writes what holds so far, and corrects
// it with rows that differ in nothing but their value. This sums such rows, in the metrics that
// have them.
void apply_corrections(SampleTable& table);

}  // namespace sonde::model
