#include "record/preload/tracing/wall_ledger.h"

#include <algorithm>
#include <sstream>

#include "base/durations.h"
#include "model/traced_metrics.h"
#include "record/clock.h"
#include "record/procfs.h"

namespace sonde::record {
namespace {

// Kept back from a live thread for the samples and calls that are yet to come in.
constexpr std::int64_t kReserve = 250 * kMillisecond;

}  // namespace

WallLedger::WallLedger(Recording& recording, const Weigher& weigher)
    : recording_(recording),
      weigher_(weigher),
      running_(recording.builder().samples(model::wall_running_metric())),
      blocked_(recording.builder().samples(model::wall_blocked_metric())),
      ready_(recording.builder().samples(model::wall_ready_metric())),
      unplaced_(recording.builder().samples(model::wall_unplaced_metric())) {}

WallLedger::Account& WallLedger::account_of(model::ThreadId thread) {
  if (!accounts_.holds(thread)) accounts_.resize(thread.index() + 1);
  return accounts_[thread];
}

std::int64_t WallLedger::unclaimed(model::ThreadId thread) {
  const model::Thread& row = recording_.profile().threads[thread];
  const std::int64_t lifetime_ns = recording_.pauses().recorded_ns(row.start_ns, row.end_ns);
  return std::max<std::int64_t>(lifetime_ns - account_of(thread).placed_ns, 0);
}

std::int64_t WallLedger::claim(model::ThreadId thread, std::int64_t time_ns) {
  const std::int64_t granted = std::clamp<std::int64_t>(time_ns, 0, unclaimed(thread));
  account_of(thread).placed_ns += granted;
  return granted;
}

void WallLedger::add_blocked(model::Sample sample) {
  sample.value = claim(sample.thread, sample.value);
  blocked_.add(sample);
}

void WallLedger::read_run_delay(const Image& image, std::uint32_t tid, model::ThreadId thread) {
  Account& account = account_of(thread);
  const std::int64_t cpu_ns = weigher_.cpu_ns(thread);
  if (std::exchange(account.cpu_at_reading_ns, cpu_ns) == cpu_ns) return;
  std::istringstream counts(read_task_file(image.pid, tid, "schedstat"));
  std::int64_t running_ns = 0;
  std::int64_t delay_ns = 0;
  if (counts >> running_ns >> delay_ns) account.run_delay_ns = delay_ns;
}

// The samples of a short thread also stand for other short threads, but here it gets only its own.
void WallLedger::add_running(model::Sample sample) {
  Account& account = account_of(sample.thread);
  const std::int64_t own_ns =
      std::min(sample.value, weigher_.cpu_ns(sample.thread) - account.sampled_cpu_ns);
  account.sampled_cpu_ns += own_ns;
  if (recording_.pauses().is_paused_at(sample.time_ns)) return;
  sample.value = claim(sample.thread, own_ns);
  if (sample.value > 0) running_.add(sample);
}

void WallLedger::place_rest(model::ThreadId thread, bool has_ended) {
  const model::Thread& row = recording_.profile().threads[thread];
  const auto add = [&](model::SampleTable& table, model::Marker marker, std::int64_t wanted_ns) {
    const std::int64_t value =
        claim(thread, std::min(wanted_ns, unclaimed(thread) - (has_ended ? 0 : kReserve)));
    if (value > 0)
      table.add(
          {recording_.marker_stack(marker), thread, row.end_ns - std::min(value, kReserve), value});
    return value;
  };
  Account& account = account_of(thread);
  if (has_ended) {
    account.sampled_cpu_ns +=
        add(running_, model::Marker::kUnplaced, weigher_.cpu_ns(thread) - account.sampled_cpu_ns);
  }
  account.ready_ns += add(ready_, model::Marker::kReady, account.run_delay_ns - account.ready_ns);
  add(unplaced_, model::Marker::kUnplaced, INT64_MAX);
}

void WallLedger::write(bool is_last) {
  const model::Profile& profile = recording_.profile();
  for (const model::SampleTable* table : profile.tables_of("cpu")) {
    for (std::size_t row = 0; row < table->size(); ++row) {
      const model::LocationId leaf = profile.stacks[table->stack[row]].location;
      // That time passed before the thread's lifetime begins.
      if (!profile.is_marker(leaf, model::Marker::kStartUp)) add_running((*table)[row]);
    }
  }
  const std::int64_t now_ns = recording_.since_start(monotonic_ns());
  for (const model::ThreadId thread : profile.threads.ids()) {
    if (unclaimed(thread) == 0) continue;
    place_rest(thread, is_last || now_ns - profile.threads[thread].end_ns > kSecond);
  }
}

}  // namespace sonde::record
