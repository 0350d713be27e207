#pragma once

#include <array>
#include <memory>
#include <span>
#include <unordered_set>

#include "record/preload/arena_reader.h"
#include "record/preload/tasks.h"

namespace sonde::record {

class CallTracker;
class HeapTracker;
class JavaHeap;
class ResidentPeaks;
class Wakers;
class WallLedger;
struct TracedEvent;

// The recorder's side of --heap, --locks, --io and --wall: it checks their records, hands them to
// the trackers, and decides when a slice of time ends. With none of those options it does nothing.
class Tracing {
 public:
  Tracing(const Settings& settings, Recording& recording, Tasks& tasks, const Weigher& weigher);
  ~Tracing();

  // False if the record makes no sense.
  bool decode(const RawRecord& record, std::int64_t time_ns);
  // These are for the critical path.
  void begin_thread(const StreamState& stream, std::int64_t time_ns);
  void note_sample(const StreamState& stream, model::StackId stack, std::int64_t time_ns);
  void end_thread(const StreamState& stream, bool ends_process, std::int64_t time_ns);
  // The process has begun a phase, which no sum may straddle.
  void note_mark(const Image& image, std::int64_t time_ns);
  // All records up to this time have been decoded.
  void catch_up(std::int64_t time_ns);
  bool counts_wall_time() const { return wall_ != nullptr; }
  // Puts the slices that have ended into the recording, or everything at the end of a period. The
  // last time ends a period too. Call it after the survey of the tasks.
  void flush(std::span<const Weigher::Estimate> new_cpu_samples, bool is_last, bool ends_period);

 private:
  struct RecentStream {
    std::uint32_t number = 0;
    const StreamState* state = nullptr;
  };

  template <typename Record>
  bool unpack(const RawRecord& raw, std::int64_t time_ns);
  template <typename Record>
  bool take(const Record& record, std::string_view tail, const TracedEvent& event,
            const Image& image);

  void take_heap_calls(const RawRecord& after);
  const StreamState* find_stream(std::uint32_t number);
  void end_slices_if_due(std::int64_t time_ns);
  void end_slices(std::int64_t time_ns);
  void end_heap_slice(std::int64_t time_ns);
  void end_call_slice(std::int64_t time_ns);
  void end_processes(bool is_last);

  const bool is_on_;
  Recording& recording_;
  Tasks& tasks_;
  std::unique_ptr<HeapTracker> heap_;
  std::unique_ptr<JavaHeap> java_heap_;
  std::unique_ptr<ResidentPeaks> resident_;
  std::unique_ptr<WallLedger> wall_;
  std::unique_ptr<Wakers> wakers_;
  std::unique_ptr<CallTracker> calls_;
  std::unordered_set<model::ProcessId> traced_processes_;
  std::array<RecentStream, 61> recent_streams_;  // valid until the next survey of the tasks
  std::int64_t time_ns_ = 0;
  std::int64_t heap_slice_start_ns_ = 0;
  std::int64_t call_slice_start_ns_ = 0;
  std::int64_t next_slice_check_ns_ = 0;
  std::int64_t next_roll_call_ns_ = 0;
};

}  // namespace sonde::record
