#include "record/preload/cpu_samples.h"

#include <utility>

#include "record/preload/timer_clock.h"

namespace sonde::record {

void CpuSamples::take(const wire::Sample& record, StreamState& stream, std::int64_t time_ns) {
  const auto cpu_ns = static_cast<std::int64_t>(record.cpu_ns);
  to_.recording.tasks().note_activity(stream.thread, time_ns);
  ++stream.image->samples;
  ++walks_;
  recovered_walks_ += (record.flags & wire::Sample::kIsRecovered) != 0;
  to_.weigher.read_clock(stream.thread, cpu_ns, static_cast<std::int64_t>(record.system_ns));
  model::StackId stack = stream.slots[record.slot];
  if (record.flags & wire::Sample::kIsTracing) {
    ingest::CodeTables& code = to_.recording.code();
    stack = code.stack(stack, code.marker(model::Marker::kTracing));
  }
  to_.cpus.note_busy(record.cpu);
  to_.tracing.note_sample(stream, stack, time_ns);
  const model::Sample sample = {stack, stream.thread, time_ns, 0, record.cpu, {}, stream.labels};
  if (record.source == wire::Sample::kTick) {
    weigh_tick(record, sample, stream);
  } else {
    weigh_task_clock(record, sample, stream);
  }
}

void CpuSamples::weigh_tick(const wire::Sample& record, model::Sample sample, StreamState& stream) {
  auto user_ns = static_cast<std::int64_t>(record.user_ns);
  auto system_ns = static_cast<std::int64_t>(record.system_ns);
  const std::int64_t counted_ns = user_ns + system_ns;
  if (to_.clocks.is_running(stream.thread)) {
    // The collector has taken a silence by chance for the end of the task clock.
    user_ns = 0;
  } else if (counted_ns > 0 && counted_ns < tick_ns_) {
    // The kernel takes all that a host has stolen off the next tick, also if the thread slept then.
    to_.weigher.note_stolen(stream.thread, tick_ns_ - counted_ns);
    user_ns = user_ns * tick_ns_ / counted_ns;
    system_ns = tick_ns_ - user_ns;
  }
  sample.value = user_ns;
  to_.weigher.add({.sample = sample});
  // That clock ticks only in user code, which says nothing of where the system time went.
  if (system_ns > 0 && timer_clock() == wire::kUserTickClock) {
    sample.stack = to_.recording.code().marker_stack(model::Marker::kUnplaced);
    to_.precautions.note_unplaced_system_time(system_ns);
  }
  sample.value = system_ns;
  to_.weigher.add({.sample = sample, .is_system = true});
  if (user_ns > 0) to_.tasks.want_clock(stream);

  const Image& image = *stream.image;
  // Below the tick's rate only some ticks give samples, which then stand for more than was seen.
  const bool is_one_tick = counted_ns <= 2 * tick_ns_;
  if (to_.clocks.is_refused() && is_one_tick && image.is_reachable && !image.is_emulated) {
    to_.probe.note_tick(
        stream.thread,
        {sample.time_ns, static_cast<std::int64_t>(record.cpu_ns), stream.slots[record.slot]},
        record.stack_pointer, image.load_biases);
  }
}

void CpuSamples::weigh_task_clock(const wire::Sample& record, model::Sample sample,
                                  StreamState& stream) {
  const bool is_first =
      record.source == wire::Sample::kFirstTaskClock && !to_.clocks.is_running(stream.thread);
  const std::int64_t period_ns = to_.clocks.count_signal(stream.thread);
  const auto cpu_ns = static_cast<std::int64_t>(record.cpu_ns);
  // Signals that were held back arrive in a burst, all at one place, and say nothing of that time.
  if (cpu_ns - std::exchange(stream.last_task_clock_ns, cpu_ns) < period_ns_ / 4) {
    return to_.weigher.note_task_clock_gap(stream.thread, period_ns);
  }
  if (is_first) to_.weigher.note_task_clock_start(stream.thread);
  to_.weigher.note_user_ticks(stream.thread, static_cast<std::int64_t>(record.user_ns));
  // A sample stands for the half periods before and after it.
  sample.value = is_first ? period_ns / 2 : period_ns;
  to_.weigher.add({.sample = sample, .is_from_task_clock = true});
}

}  // namespace sonde::record
