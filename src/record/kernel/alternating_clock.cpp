#include "record/kernel/alternating_clock.h"

#include <sys/ioctl.h>

#include <utility>

#include "record/clock.h"

namespace sonde::record::kernel {

std::int64_t AlternatingClock::count_sample(const perf::Record& record,
                                            const perf::Sample& sample) {
  const bool is_of_this_turn = record.event == halves_[turns_ % 2].id;
  if (is_of_this_turn != (static_cast<std::int64_t>(record.time_ns) >= turn_start_ns_)) return 0;
  samples_in_turn_ += is_of_this_turn;
  if (record.instance != record.event) return static_cast<std::int64_t>(sample.period);
  // A clock goes on reporting the period that it was made with, also after a change.
  ++own_samples_;
  return halves_[record.event == halves_[1].id].period_ns;
}

// The recorder may lose its CPU between the two calls, and both clocks then run for long. So the
// turn begins at a moment between them, which decides whose samples count.
void AlternatingClock::change_turns(std::int64_t clock_offset_ns) {
  const int stopping = halves_[turns_ % 2].event.get();
  ioctl(halves_[++turns_ % 2].event.get(), PERF_EVENT_IOC_ENABLE, 0);
  turn_start_ns_ = monotonic_ns() - clock_offset_ns;
  ioctl(stopping, PERF_EVENT_IOC_DISABLE, 0);
  samples_in_turn_ = 0;
}

void AlternatingClock::repeat_last_change() {
  if (std::exchange(repeated_turns_, turns_) == turns_) return;
  ioctl(halves_[turns_ % 2].event.get(), PERF_EVENT_IOC_ENABLE, 0);
}

void AlternatingClock::set_periods(std::array<std::int64_t, 2> periods_ns) {
  for (std::size_t index = 0; index < halves_.size(); ++index) {
    halves_[index].period_ns = periods_ns[index];
    ioctl(halves_[index].event.get(), PERF_EVENT_IOC_PERIOD, &periods_ns[index]);
  }
  own_samples_ = 0;
}

}  // namespace sonde::record::kernel
