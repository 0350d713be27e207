#include "record/sources.h"

#include <algorithm>
#include <ranges>

#include "record/clock.h"

namespace sonde::record {

// One source sleeps on a futex and another on descriptors, and no call waits for both.
void Sources::start_waiters() {
  for (Entry& entry : sources_) {
    if (entry.source.get() == first_ || entry.waiter.joinable()) continue;
    entry.waiter = std::jthread([this, &source = *entry.source](const std::stop_token& token) {
      const std::stop_callback on_stop(token, [&] { source.wake(); });
      while (!token.stop_requested()) {
        source.wait(kSecond);
        first_->wake();
      }
    });
  }
}

std::int64_t Sources::collect(std::int64_t timeout_ns) {
  start_waiters();
  first_->wait(timeout_ns);
  // With one horizon for all, a source that is read later meets no task that is new to the others.
  const std::int64_t horizon_ns = monotonic_ns();
  for (const Entry& entry : sources_) entry.source->collect(horizon_ns);
  return horizon_ns;
}

void Sources::flush(bool ends_period) {
  for (const Entry& entry : sources_) entry.source->flush(ends_period);
  sum_audits(std::nullopt);
}

void Sources::sum_up() {
  for (const Entry& entry : sources_) entry.source->sum_up();
}

void Sources::finish(std::optional<std::int64_t> waited_cpu_ns, bool leaves_children) {
  has_finished_ = true;
  for (Entry& entry : sources_) {
    entry.waiter = {};
    entry.source->finish(waited_cpu_ns);
  }
  // That count takes in the command's children.
  sum_audits(leaves_children ? std::nullopt : waited_cpu_ns);
}

void Sources::sum_audits(std::optional<std::int64_t> waited_cpu_ns) {
  SourceAudit sum;
  for (const Entry& entry : sources_ | std::views::reverse) {
    const SourceAudit part = entry.source->audit();
    sum.engine += (sum.engine.empty() ? "" : "+") + part.engine;
    if (sum.clock.empty()) sum.clock = part.clock;
    sum.cpu_ns += part.cpu_ns;
    sum.live_cpu_ns += part.live_cpu_ns;
    sum.lost_samples += part.lost_samples;
    sum.walks += part.walks;
    sum.recovered_walks += part.recovered_walks;
    sum.missed_processes.insert(sum.missed_processes.end(), part.missed_processes.begin(),
                                part.missed_processes.end());
  }
  run_.engine = sum.engine;
  run_.clock = sum.clock;
  // Only the sources count a process that lost its parent, and only the parents count one that was
  // too brief to be seen.
  run_.audit.kernel_cpu_ns =
      waited_cpu_ns ? std::max(sum.cpu_ns, *waited_cpu_ns + sum.live_cpu_ns) : sum.cpu_ns;
  run_.audit.lost_samples = sum.lost_samples;
  run_.audit.walks = sum.walks;
  run_.audit.recovered_walks = sum.recovered_walks;
  run_.audit.missed_processes = std::move(sum.missed_processes);
}

}  // namespace sonde::record
