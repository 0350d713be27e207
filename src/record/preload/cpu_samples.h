#pragma once

#include <cstdint>

#include "record/clock.h"
#include "record/preload/precautions.h"
#include "record/preload/stack_probe.h"
#include "record/preload/tasks.h"
#include "record/preload/tracing/tracing.h"
#include "record/spare_cpus.h"

namespace sonde::record {

// Gives each sample the time that its clock says it stands for, which the Weigher then corrects.
class CpuSamples {
 public:
  struct Targets {
    Recording& recording;
    Tasks& tasks;
    Weigher& weigher;
    StackProbe& probe;
    TaskClocks& clocks;
    Precautions& precautions;
    SpareCpus& cpus;
    Tracing& tracing;
  };

  CpuSamples(const Targets& targets, std::int64_t period_ns)
      : to_(targets), period_ns_(period_ns) {}

  // The record has been checked.
  void take(const wire::Sample& record, StreamState& stream, std::int64_t time_ns);

  // As in model::Audit.
  std::uint64_t walks() const { return walks_; }
  std::uint64_t recovered_walks() const { return recovered_walks_; }

 private:
  void weigh_tick(const wire::Sample& record, model::Sample sample, StreamState& stream);
  void weigh_task_clock(const wire::Sample& record, model::Sample sample, StreamState& stream);

  const Targets to_;
  const std::int64_t period_ns_;
  const std::int64_t tick_ns_ = kernel_tick_ns();
  std::uint64_t walks_ = 0;
  std::uint64_t recovered_walks_ = 0;
};

}  // namespace sonde::record
