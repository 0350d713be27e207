#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <thread>

#include "record/sample_source.h"

namespace sonde::record {

// The sources of one recording. It waits for all of them at once, and sums their audits.
class Sources {
 public:
  explicit Sources(model::Run& run) : run_(run) {}

  // A source is read before those that were added earlier, and may be added while they are read.
  template <typename Source>
  Source& add(std::unique_ptr<Source> source) {
    Source& added = *source;
    sources_.push_front({std::move(source)});
    if (!first_) first_ = &added;
    return added;
  }

  // Sleeps until a source has work, wake() is called, or the time is over; then takes in what came.
  // Returns the time up to which it has done so, by CLOCK_MONOTONIC.
  std::int64_t collect(std::int64_t timeout_ns);
  // Any thread may call this.
  void wake() { first_->wake(); }
  // These three are as in SampleSource. `leaves_children` is that of the Settings.
  void flush(bool ends_period);
  void sum_up();
  void finish(std::optional<std::int64_t> waited_cpu_ns, bool leaves_children = false);
  bool has_finished() const { return has_finished_; }

 private:
  struct Entry {
    std::unique_ptr<SampleSource> source;
    std::jthread waiter;  // wakes the first source
  };

  void start_waiters();
  void sum_audits(std::optional<std::int64_t> waited_cpu_ns);

  model::Run& run_;
  std::list<Entry> sources_;
  SampleSource* first_ = nullptr;
  bool has_finished_ = false;
};

}  // namespace sonde::record
