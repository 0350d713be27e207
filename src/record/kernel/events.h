#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <unordered_map>
#include <vector>

#include "record/kernel/alternating_clock.h"
#include "record/kernel/counters.h"
#include "record/kernel/ring_set.h"
#include "record/procfs.h"

namespace sonde::record::kernel {

// One thing that is sampled: CPU time, or a counter.
struct SampledEvent {
  std::optional<Counter> counter;  // none for CPU time
  perf_event_attr event{};

  perf::Layout layout() const;
  bool has_period() const { return (event.sample_type & PERF_SAMPLE_PERIOD) != 0; }
  // Context switches happen in the kernel. Who may not sample there is still told of each one.
  bool reports_switches() const { return event.context_switch != 0; }
};

// What the kernel has counted for a source, in all threads, living or not.
struct Count {
  std::int64_t value = 0;
  std::int64_t running_ns = 0;  // less than the threads' time if a counter had to take turns
  std::uint64_t lost = 0;       // 0 before Linux 6.0
};

// The perf events of a recording. New threads and processes inherit them.
class Events {
 public:
  enum class Start : std::uint8_t { kAtExec, kNow };

  // Throws an Error if the kernel refuses, or the machine lacks a counter.
  Events(RingSet& rings, std::uint32_t rate_hz, const std::vector<Counter>& counters,
         bool wants_kernel_frames, bool wake_at_each_sample);

  // False if the thread is gone. Throws an Error if it may not be sampled.
  bool attach(std::uint32_t tid, Start start);
  // What the thread and its descendants have counted stays in the totals.
  void detach(std::uint32_t tid);
  // The threads that sonde attached to, and that have ended with all their descendants.
  std::vector<std::uint32_t> list_ended();
  // Whether it is time to detach those, for the sake of descriptors.
  bool holds_many() const {
    return source_of_event_.size() > 2 * events_at_last_look_ + kFewEvents;
  }
  void stop() const;

  // Records have the kernel's own time, also if the recorder is in a time namespace.
  std::int64_t clock_offset_ns() const { return clock_offset_ns_; }
  bool wake_at_each_sample() const { return wake_at_each_sample_; }
  bool sees_kernel() const { return sees_kernel_; }
  const std::vector<SampledEvent>& sources() const { return sources_; }
  const SampledEvent& clock() const { return sources_.front(); }
  // Null if no event has this id.
  const SampledEvent* find_source(std::uint64_t event) const;
  Count read(const SampledEvent& source) const;
  // The records that the rings had no room for; 0 before Linux 6.0.
  std::uint64_t read_losses() const;

  // For the threads that sonde attached to, and for those that start from now on.
  void set_clock_period(std::int64_t period_ns);
  // Call this at random times, some milliseconds apart.
  void alternate_clocks();
  // Call this a few times a second. Returns the time that goes unsampled because of it.
  std::int64_t maintain_clocks();
  // Returns the nanoseconds or events that the sample stands for. With 0 it does not count.
  std::int64_t count_sample(const SampledEvent& source, const perf::Record& record,
                            const perf::Sample& sample);
  void forget_thread(std::uint32_t tid) { next_periods_.erase(tid); }

 private:
  static constexpr std::size_t kFewEvents = 256;

  struct OpenEvent {
    Descriptor descriptor;
    std::uint64_t id = 0;
    const SampledEvent* source = nullptr;
  };
  // The events of one thread: on each CPU, one that counts for each source, and a clock.
  struct Attachment {
    std::vector<OpenEvent> events;
    std::list<AlternatingClock> clocks;
    Descriptor uninherited;
  };

  static void add_count(const Descriptor& event, Count& sum);
  static void add_losses(const Attachment& attachment, Count& sum);
  // Without a descriptor, and with errno set, if the thread is gone or the CPU lacks the event.
  OpenEvent open_on(perf_event_attr event, std::uint32_t tid, std::size_t ring) const;
  std::array<std::int64_t, 2> draw_periods();
  std::int64_t count_events(const SampledEvent& source, const perf::Record& record,
                            const perf::Sample& sample);
  perf_event_attr sampling_event(std::uint32_t type, std::uint64_t config) const;
  void add_clock(std::uint32_t rate_hz, bool wants_kernel_frames);
  void add_counter(const Counter& counter, std::uint32_t rate_hz);

  RingSet& rings_;
  const bool sees_kernel_;
  const bool wake_at_each_sample_;
  const std::uint64_t read_format_;
  const std::int64_t clock_offset_ns_ = monotonic_offset_ns();
  std::vector<SampledEvent> sources_;
  perf_event_attr tracker_{};  // counts CPU time, and reports the threads and their code
  std::minstd_rand random_{std::random_device()()};
  std::unordered_map<std::uint64_t, AlternatingClock*> clock_of_event_;
  std::vector<AlternatingClock*> due_clocks_;
  std::int64_t next_turn_ns_ = 0;
  std::map<std::uint32_t, Attachment> attachments_;  // by tid
  std::uint32_t next_spare_key_ = 1U << 31;          // above all tids
  std::map<const SampledEvent*, Count> detached_;
  std::size_t events_at_last_look_ = 0;
  std::unordered_map<std::uint64_t, const SampledEvent*> source_of_event_;
  // By tid, and then by the thread's instance of a counter.
  std::unordered_map<std::uint32_t, std::map<std::uint64_t, std::int64_t>> next_periods_;
};

}  // namespace sonde::record::kernel
