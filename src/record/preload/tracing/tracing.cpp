#include "record/preload/tracing/tracing.h"

#include "base/durations.h"
#include "model/warnings/allocators.h"
#include "model/warnings/java.h"
#include "model/warnings/tracing.h"
#include "record/clock.h"
#include "record/preload/tracing/call_tracker.h"
#include "record/preload/tracing/heap_tracker.h"
#include "record/preload/tracing/java_heap.h"
#include "record/preload/tracing/resident_peaks.h"
#include "record/preload/tracing/slice.h"

namespace sonde::record {
namespace {

constexpr std::uint64_t kLargestSize = std::uint64_t{1} << 48;

model::Warning explain_gap(wire::TraceGap::Cause cause, std::string_view programs) {
  switch (cause) {
    case wire::TraceGap::kOwnMalloc:
      return model::warnings::kOwnMalloc(programs);
    case wire::TraceGap::kOwnNew:
      return model::warnings::kOwnOperatorNew(programs);
    case wire::TraceGap::kOtherAllocator:
      return model::warnings::kAllocatorNotTraced(programs);
    case wire::TraceGap::kInlinedAllocator:
      return model::warnings::kAllocatorInlined(programs);
    case wire::TraceGap::kNamespace:
      return model::warnings::kNamespacePartlyTraced(programs);
    case wire::TraceGap::kJavaHeap:
      return model::warnings::kJavaHeapNotTraced(programs);
    case wire::TraceGap::kWindows:
      return model::warnings::kWindowsNotTraced(programs);
    case wire::TraceGap::kDeepStacks:
      return model::warnings::kDeepTracedStacks(programs, wire::kDeepTracedStack);
    case wire::TraceGap::kStdio:
      break;
  }
  return model::warnings::kStdioNotTraced(programs);
}

TracedEvent event_of(const StreamState& stream, std::int64_t time_ns, model::StackId stack = {}) {
  return {stream.image->process, stream.thread, time_ns, stack, stream.labels};
}

template <typename Record>
bool is_possible(const Record& record) {
  if constexpr (std::is_same_v<Record, wire::JavaAllocation>) {
    return record.size < kLargestSize;
  } else if constexpr (requires { record.size; }) {
    return record.address != 0 && record.size < kLargestSize &&
           record.address < UINT64_MAX - kLargestSize;
  } else if constexpr (std::is_same_v<Record, wire::CallEnd>) {
    return record.bytes_read < kLargestSize && record.bytes_written < kLargestSize;
  } else {
    return true;
  }
}

}  // namespace

Tracing::Tracing(const Settings& settings, Recording& recording, Tasks& tasks,
                 const Weigher& weigher)
    : is_on_(settings.tracing.any()), recording_(recording), tasks_(tasks) {
  const wire::TraceSettings& traced = settings.tracing;
  if (traced.wall) {
    wall_ = std::make_unique<WallLedger>(recording, weigher);
    wakers_ = std::make_unique<Wakers>(recording, settings.period_ns());
  }
  if (traced.heap) {
    heap_ = std::make_unique<HeapTracker>(recording, traced.heap_sample_bytes);
    java_heap_ = std::make_unique<JavaHeap>(recording, wire::java_sample_bytes(traced));
    resident_ = std::make_unique<ResidentPeaks>(recording, *heap_);
  }
  if (traced.locks || traced.io || traced.wall)
    calls_ = std::make_unique<CallTracker>(recording, traced, wall_.get(), wakers_.get());
}

Tracing::~Tracing() = default;

bool Tracing::decode(const RawRecord& record, std::int64_t time_ns) {
  if (time_ns >= next_slice_check_ns_) end_slices_if_due(time_ns);
  switch (record.header.kind) {
    case wire::Kind::kTraceStart:
      return unpack<wire::TraceStart>(record, time_ns);
    case wire::Kind::kTraceGap:
      return unpack<wire::TraceGap>(record, time_ns);
    case wire::Kind::kAllocation:
      if (!unpack<wire::Allocation>(record, time_ns)) return false;
      take_heap_calls(record);
      return true;
    case wire::Kind::kRelease:
      return unpack<wire::Release>(record, time_ns);
    case wire::Kind::kUnmapping:
      return unpack<wire::Unmapping>(record, time_ns);
    case wire::Kind::kReleaseFailed:
      return unpack<wire::ReleaseFailed>(record, time_ns);
    case wire::Kind::kCallStart:
      return unpack<wire::CallStart>(record, time_ns);
    case wire::Kind::kCallEnd:
      return unpack<wire::CallEnd>(record, time_ns);
    case wire::Kind::kDescriptorName:
      return unpack<wire::DescriptorName>(record, time_ns);
    case wire::Kind::kJavaAllocation:
      return unpack<wire::JavaAllocation>(record, time_ns);
    case wire::Kind::kWake:
      return unpack<wire::Wake>(record, time_ns);
    case wire::Kind::kSpawn:
      return unpack<wire::Spawn>(record, time_ns);
    case wire::Kind::kResidentPeak:
      return unpack<wire::ResidentPeak>(record, time_ns);
    default:
      return false;
  }
}

inline const StreamState* Tracing::find_stream(std::uint32_t number) {
  RecentStream& recent = recent_streams_[number % recent_streams_.size()];
  if (!recent.state || recent.number != number) recent = {number, tasks_.find_stream(number)};
  return recent.state;
}

template <typename Record>
bool Tracing::unpack(const RawRecord& raw, std::int64_t time_ns) {
  Record record;
  if (!is_on_ || !raw.copy_to(record)) return false;
  if constexpr (std::is_same_v<Record, wire::TraceStart>) {
    const StreamState* stream = tasks_.join_thread(raw.stream, record.image, record.tid, time_ns);
    if (stream) traced_processes_.insert(stream->image->process);
    return stream != nullptr;
  } else {
    const StreamState* stream = find_stream(raw.stream);
    if (!stream || !is_possible(record)) return false;
    TracedEvent event = event_of(*stream, time_ns);
    const auto find_stack = [&](std::uint32_t slot) {
      if (slot < stream->slots.size()) event.stack = stream->slots[slot];
      return static_cast<bool>(event.stack);
    };
    if constexpr (requires { record.slot; }) {
      if (!find_stack(record.slot)) return false;
    } else if constexpr (std::is_same_v<Record, wire::Wake>) {
      find_stack(record.stack_slot);
    }
    recording_.tasks().note_activity(event.thread, time_ns);
    return take(record, raw.bytes.substr(sizeof record), event, *stream->image);
  }
}

// Whatever is amiss with a record, it is left for decode().
[[gnu::flatten]] void Tracing::take_heap_calls(const RawRecord& after) {
  const StreamState& stream = *find_stream(after.stream);
  Followers followers = after.followers;
  TracedEvent event = event_of(stream, 0);
  const auto take_next = [&]<typename Record>(Record record) {
    if (!followers.peek(record) || !is_possible(record)) return false;
    const std::int64_t time_ns =
        recording_.since_start(static_cast<std::int64_t>(record.header.time_ns));
    if (time_ns >= next_slice_check_ns_) return false;
    if constexpr (requires { record.slot; }) {
      if (record.slot >= stream.slots.size() || !stream.slots[record.slot]) return false;
      event.stack = stream.slots[record.slot];
    }
    event.time_ns = time_ns;
    heap_->take(record, event);
    followers.pop(record);
    return true;
  };
  while (take_next(wire::Release()) || take_next(wire::Allocation())) {
  }
  after.followers = followers;
  recording_.tasks().note_activity(event.thread, event.time_ns);
}

template <typename Record>
bool Tracing::take(const Record& record, [[maybe_unused]] std::string_view tail,
                   const TracedEvent& event, [[maybe_unused]] const Image& image) {
  if constexpr (std::is_same_v<Record, wire::TraceGap>) {
    recording_.warn_of(recording_.tasks()[event.process].name, [&](std::string_view programs) {
      return explain_gap(record.cause, programs);
    });
    return true;
  } else if constexpr (std::is_same_v<Record, wire::JavaAllocation>) {
    if (java_heap_) java_heap_->take(record, tail, event);
    return java_heap_ != nullptr;
  } else if constexpr (std::is_same_v<Record, wire::ResidentPeak>) {
    if (resident_) resident_->look(image, event.time_ns);
    return resident_ != nullptr;
  } else if constexpr (std::is_same_v<Record, wire::Spawn>) {
    if (wakers_) wakers_->note_spawn(event);
    return wakers_ != nullptr;
  } else if constexpr (requires { heap_->take(record, event); }) {
    if (heap_) heap_->take(record, event);
    return heap_ != nullptr;
  } else {
    if (!calls_) return false;
    if constexpr (std::is_same_v<Record, wire::CallStart>) calls_->take(record, tail, event, image);
    if constexpr (requires { calls_->take(record, event); }) calls_->take(record, event);
    if constexpr (std::is_same_v<Record, wire::DescriptorName>)
      calls_->names().name_descriptor(image, record, tail);
    return true;
  }
}

void Tracing::begin_thread(const StreamState& stream, std::int64_t time_ns) {
  if (wakers_) wakers_->begin_thread(event_of(stream, time_ns), *stream.image);
}

void Tracing::note_sample(const StreamState& stream, model::StackId stack, std::int64_t time_ns) {
  if (wakers_) wakers_->path().note_sample(event_of(stream, time_ns, stack));
}

void Tracing::end_thread(const StreamState& stream, bool ends_process, std::int64_t time_ns) {
  if (wakers_) wakers_->end_thread(event_of(stream, time_ns), ends_process);
}

void Tracing::note_mark(const Image& image, std::int64_t time_ns) {
  if (!is_on_) return;
  for (const auto& [tid, thread] : image.live_threads)
    recording_.tasks().note_activity(thread, time_ns);
  end_slices(time_ns);
}

// A thread that sleeps says nothing, and one that is killed says no goodbye. So the time up to
// which each has lived comes from asking the kernel.
void Tracing::catch_up(std::int64_t time_ns) {
  constexpr std::int64_t kRollCallInterval = 10 * kMillisecond;
  time_ns_ = time_ns;
  if (calls_ && time_ns >= next_roll_call_ns_) {
    next_roll_call_ns_ = time_ns + kRollCallInterval;
    for (const auto& [number, image] : tasks_.images()) {
      if (!image.is_reachable || image.is_exiting || image.live_threads.empty() ||
          !process_cpu_ns(static_cast<pid_t>(image.pid))) {
        continue;
      }
      for (const auto& [tid, thread] : image.live_threads) {
        recording_.tasks().note_activity(thread, time_ns);
        if (wall_) wall_->read_run_delay(image, tid, thread, time_ns);
      }
      calls_->read_holders(image, time_ns);
    }
  }
  if (resident_) resident_->look_if_due(tasks_, time_ns);
  end_slices_if_due(time_ns);
}

void Tracing::end_slices_if_due(std::int64_t time_ns) {
  next_slice_check_ns_ = time_ns + model::kShortestSliceNs;
  if (heap_ && is_slice_over(heap_slice_start_ns_, time_ns, heap_->slice_size())) {
    end_heap_slice(time_ns);
  }
  if (!calls_) return;
  calls_->count_open_calls(false);
  const std::size_t sums = calls_->slice_size() + (wall_ ? wall_->slice_size() : 0);
  if (is_slice_over(call_slice_start_ns_, time_ns, sums)) end_call_slice(time_ns);
}

void Tracing::end_heap_slice(std::int64_t time_ns) {
  heap_->end_slice();
  java_heap_->end_slice();
  heap_slice_start_ns_ = time_ns;
}

void Tracing::end_call_slice(std::int64_t time_ns) {
  calls_->end_slice(time_ns);
  if (wall_) wall_->end_slice();
  call_slice_start_ns_ = time_ns;
}

void Tracing::end_slices(std::int64_t time_ns) {
  if (heap_) end_heap_slice(time_ns);
  if (!calls_) return;
  calls_->count_open_calls(true);
  end_call_slice(time_ns);
}

// The tasks forget an image once all its records have been read.
void Tracing::end_processes(bool is_last) {
  std::unordered_set<model::ProcessId> remaining;
  for (const auto& [number, image] : tasks_.images()) {
    if (!is_last && traced_processes_.erase(image.process) != 0) remaining.insert(image.process);
  }
  for (const model::ProcessId process : std::exchange(traced_processes_, std::move(remaining))) {
    if (resident_) resident_->end_process(process);
    if (heap_) heap_->end_process(process);
    if (calls_) calls_->end_process(process);
  }
}

void Tracing::flush(std::span<const Weigher::Estimate> new_cpu_samples, bool is_last,
                    bool ends_period) {
  if (!is_on_) return;
  end_processes(is_last);
  recent_streams_ = {};
  if (ends_period && calls_) calls_->end_period();
  if (ends_period) end_slices(time_ns_);
  if (resident_) resident_->write(time_ns_, ends_period);
  if (wakers_) wakers_->path().tidy(time_ns_);
  if (wakers_ && ends_period)
    wakers_->path().write(is_last ? recording_.run().duration_ns : time_ns_);
  if (heap_) heap_->write(time_ns_);
  if (wall_) wall_->write(new_cpu_samples, is_last, ends_period);
}

}  // namespace sonde::record
