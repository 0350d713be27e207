#include "record/kernel/decoder.h"

#include "model/warnings/kernel_engine.h"

namespace sonde::record::kernel {
namespace {

// The kernel gives these for a thread that has been reaped.
bool names_thread(const perf::Record& record) {
  return static_cast<std::int32_t>(record.pid) > 0 && static_cast<std::int32_t>(record.tid) > 0;
}

}  // namespace

Decoder::Decoder(const Parts& parts)
    : to_(parts),
      user_(parts.recording.sink().table(model::user_metric())),
      system_(parts.recording.sink().table(model::system_metric())) {
  for (const SampledEvent& source : parts.events.sources()) {
    if (!source.counter) continue;
    counters_[&source] = {&parts.recording.sink().table({std::string(source.counter->name)})};
  }
}

void Decoder::decode(const perf::Record& record, int cpu) {
  if (record.type == PERF_RECORD_LOST) return take_loss(perf::parse_lost_count(record));
  if (!names_thread(record)) return;
  const std::int64_t time_ns =
      to_.recording.since_start(record.time_ns + to_.events.clock_offset_ns());
  switch (record.type) {
    case PERF_RECORD_SAMPLE:
      return take_sample(record, time_ns, cpu);
    case PERF_RECORD_SWITCH:
      return take_switch(record, time_ns, cpu);
    case PERF_RECORD_MMAP2:
      return to_.tasks.map(to_.tasks.find_or_add(record.pid, record.tid, time_ns),
                           perf::parse_mapping(record), time_ns);
    case PERF_RECORD_FORK:
      return to_.tasks.fork(perf::parse_task_change(record), time_ns);
    case PERF_RECORD_COMM:
      return to_.tasks.rename(perf::parse_renaming(record), time_ns);
    case PERF_RECORD_EXIT:
      return take_exit(perf::parse_task_change(record), time_ns);
    case PERF_RECORD_THROTTLE:
      return to_.recording.warn(model::warnings::kThrottled());
    default:
      return;
  }
}

void Decoder::take_sample(const perf::Record& record, std::int64_t time_ns, int cpu) {
  const SampledEvent* source = to_.events.find_source(record.event);
  if (!source) return;
  const perf::Sample sample = perf::parse_sample(record, source->layout());
  const std::int64_t value = to_.events.count_sample(*source, record, sample);
  if (value == 0) return;
  perf::SampledThread& thread = to_.tasks.find_or_add(record.pid, record.tid, time_ns);
  to_.tasks.repair_code(thread, time_ns);
  to_.recording.tasks().note_activity(thread.row, time_ns);
  model::StackId stack = to_.stacks.read(sample, thread);
  if (sample.is_in_kernel) stack = to_.kernel_frames.add_to(stack, sample);
  const model::Sample row = {stack, thread.row, time_ns, value, static_cast<std::uint16_t>(cpu)};
  if (source->counter) return count(*source, row);
  (sample.is_in_kernel ? system_ : user_).add(row);
  ++thread.clock_samples;
  thread.explained_cpu_ns += row.value;
  to_.ledger.note_sample(row.value);
}

void Decoder::take_switch(const perf::Record& record, std::int64_t time_ns, int cpu) {
  const SampledEvent* source = to_.events.find_source(record.event);
  if (!source || !source->counter || (record.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) return;
  const perf::SampledThread& thread = to_.tasks.find_or_add(record.pid, record.tid, time_ns);
  to_.recording.tasks().note_activity(thread.row, time_ns);
  count(*source, {to_.recording.code().marker_stack(model::Marker::kUnplaced), thread.row, time_ns,
                  1, static_cast<std::uint16_t>(cpu)});
}

void Decoder::take_exit(const perf::TaskChange& change, std::int64_t time_ns) {
  const perf::SampledThread& thread = to_.tasks.exit(change, time_ns);
  to_.events.forget_thread(change.tid);
  to_.ledger.note_unsampled(to_.periods.period_ns() / 2);
  if (change.tid != change.pid) to_.periods.note_end(thread.clock_samples);
}

void Decoder::take_loss(std::uint64_t count) {
  lost_records_ += count;
  to_.tasks.note_loss();
}

void Decoder::count(const SampledEvent& source, const model::Sample& sample) {
  Tally& tally = counters_.at(&source);
  tally.samples->add(sample);
  tally.sampled += sample.value;
  tally.last_thread = sample.thread;
}

void Decoder::complete_counters(std::int64_t time_ns) {
  constexpr std::int64_t kNearlyAlwaysPercent = 90;
  const std::int64_t running_ns = to_.events.read(to_.events.clock()).running_ns;
  for (const SampledEvent& source : to_.events.sources()) {
    if (!source.counter) continue;
    if (source.reports_switches()) {
      to_.recording.warn(model::warnings::kSwitchesWithoutStacks());
    }
    const Count total = to_.events.read(source);
    const Tally& tally = counters_.at(&source);
    if (total.value > tally.sampled && to_.recording.tasks().thread_count() > 0) {
      count(source, {to_.recording.code().marker_stack(model::Marker::kUnplaced),
                     tally.last_thread ? tally.last_thread : model::ThreadId(0), time_ns,
                     total.value - tally.sampled});
    }
    if (source.counter->is_hardware() &&
        100 * total.running_ns < kNearlyAlwaysPercent * running_ns) {
      to_.recording.warn(model::warnings::kCounterMultiplexed(source.counter->name,
                                                              100 * total.running_ns / running_ns));
    }
  }
}

}  // namespace sonde::record::kernel
