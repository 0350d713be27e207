#include "record/outputs/flight_recorder.h"

#include <algorithm>

#include "store/writer.h"

namespace sonde::record {
namespace {

// Whole periods are dropped, so up to one of them is kept beyond what was asked for.
constexpr std::int64_t kPeriodsInWindow = 16;
constexpr std::int64_t kShortestPeriod = 100 * kMillisecond;

}  // namespace

FlightRecorder::FlightRecorder(const Settings& settings, Places& places, Recording& recording,
                               Excerpts& excerpts)
    : settings_(settings),
      places_(places),
      recording_(recording),
      excerpts_(excerpts),
      period_ns_(std::max(kShortestPeriod, *settings.last_ns / kPeriodsInWindow)),
      period_end_ns_(period_ns_) {}

std::int64_t FlightRecorder::period_end_ns() const {
  return recording_.is_save_requested ? 0 : period_end_ns_;
}

void FlightRecorder::advance() {
  const model::Run& run = recording_.run();
  window_.end_period(run);
  window_.drop_until(run.duration_ns - *settings_.last_ns, recording_.tasks());
  period_end_ns_ = run.duration_ns + period_ns_;
}

void FlightRecorder::end_period() {
  advance();
  if (!recording_.is_save_requested.exchange(false)) return;
  excerpts_.take(window_, [&settings = settings_, &series = *places_.series](auto& profile) {
    const std::string path = series.write(profile);
    if (settings.tells_of_progress) settings.tell(fmt::format("saved {}", path));
  });
}

void FlightRecorder::finish() {
  end_period();
  if (!places_.file) return;
  excerpts_.take(window_, [arguments = settings_.arguments, &file = *places_.file](auto& profile) {
    store::Writer([&](std::string_view bytes) { file.write(bytes); }, arguments).finish(profile);
  });
}

}  // namespace sonde::record
