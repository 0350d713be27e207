#pragma once

#include <cstdint>
#include <unordered_map>

#include "perf/stack_reader.h"
#include "record/kernel/events.h"
#include "record/kernel/kernel_frames.h"
#include "record/kernel/period_controller.h"
#include "record/kernel/time_ledger.h"

namespace sonde::record::kernel {

// Takes each record of the kernel to where it belongs.
class Decoder {
 public:
  struct Parts {
    Recording& recording;
    Events& events;
    perf::Tasks& tasks;
    perf::StackReader& stacks;
    KernelFrames& kernel_frames;
    TimeLedger& ledger;
    PeriodController& periods;
  };

  explicit Decoder(const Parts& parts);

  void decode(const perf::Record& record, int cpu);

  std::uint64_t lost_records() const { return lost_records_; }
  // Makes the total of each counter that of the kernel, and warns of what the samples lack.
  void complete_counters(std::int64_t time_ns);

 private:
  struct Tally {
    model::SampleTable* samples;
    std::int64_t sampled = 0;
    model::ThreadId last_thread;
  };

  void take_sample(const perf::Record& record, std::int64_t time_ns, int cpu);
  void take_switch(const perf::Record& record, std::int64_t time_ns, int cpu);
  void take_exit(const perf::TaskChange& change, std::int64_t time_ns);
  void take_loss(std::uint64_t count);
  void count(const SampledEvent& source, const model::Sample& sample);

  Parts to_;
  model::SampleTable& user_;
  model::SampleTable& system_;
  std::unordered_map<const SampledEvent*, Tally> counters_;
  std::uint64_t lost_records_ = 0;
};

}  // namespace sonde::record::kernel
