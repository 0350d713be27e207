#include "record/main_loop.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/durations.h"
#include "record/clock.h"

namespace sonde::record {
namespace {

// So that a recorder that is killed has written all but the last second.
constexpr std::int64_t kFlushInterval = 400 * kMillisecond;

}  // namespace

void occupy_standard_descriptors() {
  for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void collect_until(const std::function<bool()>& is_over, std::optional<double> duration_seconds,
                   Sources& sources, Recording& recording, Outputs& outputs) {
  std::int64_t now = monotonic_ns();
  const std::int64_t duration_ns =
      duration_seconds ? std::llround(*duration_seconds * kSecond) : INT64_MAX;
  const std::int64_t deadline = duration_seconds ? now + duration_ns : INT64_MAX;
  // Periods began a moment before the duration did. That moment is not worth a file of its own.
  const auto period_end_ns = [&] {
    return outputs.period_end_ns() < duration_ns ? outputs.period_end_ns() : INT64_MAX;
  };
  std::int64_t horizon = now;
  for (std::int64_t next_flush = now; !is_over() && now < deadline; now = monotonic_ns()) {
    const bool ends_period = recording.since_start(horizon) >= period_end_ns();
    if (now >= next_flush || ends_period) {
      sources.flush(ends_period);
      recording.run().duration_ns = recording.since_start(horizon);
      outputs.append(ends_period);
      next_flush = now + kFlushInterval;
    }
    recording.symbolize_ahead();
    recording.resident_sizes().look(recording.since_start(now));
    const std::int64_t delay_left = recording.pauses().end_delay(recording.since_start(now));
    const std::int64_t period_left =
        std::max<std::int64_t>(period_end_ns() - recording.since_start(now), 0);
    horizon =
        sources.collect(std::min({next_flush - now, deadline - now, delay_left, period_left}));
  }
  recording.run().duration_ns = recording.since_start(now);
}

}  // namespace sonde::record
