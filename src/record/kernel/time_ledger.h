#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>

#include "perf/tasks.h"
#include "record/recording.h"

namespace sonde::record::kernel {

// Books the CPU time that the kernel counted but no sample stands for, so that the totals are
// right: the last part of a period in each thread, lost samples, and, without privilege, all time
// in the kernel. Takes from the samples what a host has stolen.
class TimeLedger {
 public:
  TimeLedger(Recording& recording, perf::Tasks& tasks, bool sees_kernel)
      : recording_(recording), tasks_(tasks), sees_kernel_(sees_kernel) {}

  void note_sample(std::int64_t weight_ns) { sampled_ns_ += weight_ns; }
  // Time that is known to have gone unsampled in user space.
  void note_unsampled(std::int64_t time_ns) { unsampled_user_ns_ += time_ns; }
  // Likewise for samples that were lost.
  void note_lost(std::int64_t time_ns) {
    note_unsampled(time_ns);
    lost_ns_ += time_ns;
  }
  std::int64_t sampled_ns() const { return sampled_ns_; }

  // Shrinks the samples that are not written yet. `stolen_ns` is what a host has taken from the
  // whole machine so far.
  void take_out_theft(std::int64_t stolen_ns, std::int64_t period_ns);
  // Likewise after that, given the exact count for all threads at their end.
  void take_out_last_theft(std::int64_t cpu_ns);
  // `counted_ns` is the kernel's count for all threads so far.
  void settle(std::int64_t counted_ns, std::int64_t period_ns, std::int64_t time_ns, bool is_last);
  void warn_of_system_time(std::int64_t counted_ns);

 private:
  void scale_unwritten(const std::unordered_map<model::ThreadId, double>& factors);
  void for_each_unwritten(const std::function<void(model::ThreadId, std::int64_t& value)>& visit);
  void book_system_time(std::int64_t period_ns, std::int64_t time_ns, bool is_last);
  void share_rest(std::int64_t rest_ns, std::int64_t time_ns, bool is_last);
  void book(const model::Metric& metric, const perf::SampledThread& thread, std::int64_t value_ns,
            std::int64_t time_ns);

  Recording& recording_;
  perf::Tasks& tasks_;
  const bool sees_kernel_;
  std::int64_t sampled_ns_ = 0;
  std::int64_t booked_ns_ = 0;
  std::int64_t booked_system_ns_ = 0;
  std::int64_t unsampled_user_ns_ = 0;  // and not booked yet
  std::int64_t lost_ns_ = 0;            // the part of that which may be of any thread
  std::int64_t settled_at_ns_ = 0;
  std::int64_t stolen_ns_ = 0;
  std::size_t surveys_ = 0;
};

}  // namespace sonde::record::kernel
