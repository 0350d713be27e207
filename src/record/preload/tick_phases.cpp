#include "record/preload/tick_phases.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <vector>

namespace sonde::record {
namespace {

// A shorter one would be favoured for the time that passes before it.
constexpr std::int64_t kPeriodsInPhase = 12;

using Samples = std::span<const TimedSample>;

struct Phase {
  Samples samples;
  double ticks_ns = 0;  // what its ticks stand for
  double due_ns = 0;    // what its length leaves to them
};

// Cuts wherever no call lies on both sides.
std::vector<Phase> split_into_phases(Samples samples, std::int64_t shortest_ns,
                                     const Table<model::Stack>& stacks) {
  const auto call_at = [&](std::size_t index) {
    return stacks[samples[index].sample->stack].caller;
  };
  std::unordered_map<model::StackId, std::size_t> last_of_call;
  for (std::size_t index = 0; index < samples.size(); ++index) last_of_call[call_at(index)] = index;
  std::vector<Phase> phases;
  std::size_t first = 0;
  std::size_t reach = 0;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    reach = std::max(reach, last_of_call[call_at(index)]);
    const std::int64_t start_ns = first == 0 ? 0 : samples[first - 1].cpu_ns;
    const std::int64_t end_ns = samples[index].cpu_ns;
    if (reach > index || std::min(end_ns - start_ns, samples.back().cpu_ns - end_ns) < shortest_ns)
      continue;
    phases.push_back({samples.subspan(first, index + 1 - first)});
    first = index + 1;
  }
  phases.push_back({samples.subspan(first)});
  return phases;
}

double sum_of_values(Samples samples, auto counts) {
  std::int64_t sum = 0;
  for (const TimedSample& each : samples) sum += counts(each) ? each.sample->value : 0;
  return static_cast<double>(sum);
}

std::int64_t border_between(Samples before, Samples after, std::int64_t period_ns) {
  // All the ticks in a long system call arrive as one, at its end.
  const std::int64_t arrival_ns = after.front().cpu_ns;
  const std::int64_t ticks_ns = std::llround(
      sum_of_values(after, [&](const TimedSample& each) { return each.cpu_ns == arrival_ns; }));
  const std::int64_t last_ns = before.back().cpu_ns;
  return std::midpoint(last_ns, std::clamp(arrival_ns - ticks_ns + period_ns, last_ns, arrival_ns));
}

void measure(std::vector<Phase>& phases, Samples samples, std::int64_t period_ns) {
  const double value_per_ns = sum_of_values(samples, [](const TimedSample&) { return true; }) /
                              static_cast<double>(samples.back().cpu_ns);
  std::int64_t start_ns = 0;
  for (std::size_t index = 0; index < phases.size(); ++index) {
    Phase& phase = phases[index];
    const std::int64_t end_ns =
        index + 1 < phases.size()
            ? border_between(phase.samples, phases[index + 1].samples, period_ns)
            : samples.back().cpu_ns;
    const double measured_ns =
        sum_of_values(phase.samples, [](const TimedSample& each) { return !each.is_tick; });
    phase.ticks_ns =
        sum_of_values(phase.samples, [](const TimedSample& each) { return each.is_tick; });
    phase.due_ns =
        std::max(static_cast<double>(end_ns - start_ns) * value_per_ns - measured_ns, 0.0);
    start_ns = end_ns;
  }
}

// No tick can interrupt the switch to or from a thread, and that may be most of a nap's cost.
bool evades_ticks(const Phase& phase, std::int64_t period_ns) {
  constexpr double kPeriodsMissedByChance = 6;
  return phase.due_ns > kLargestTickError * phase.ticks_ns +
                            kPeriodsMissedByChance * static_cast<double>(period_ns);
}

}  // namespace

std::int64_t share_among_phases(Samples samples, std::int64_t period_ns,
                                const Table<model::Stack>& stacks) {
  std::vector<Phase> phases = split_into_phases(samples, kPeriodsInPhase * period_ns, stacks);
  if (phases.size() < 2) return 0;
  measure(phases, samples, period_ns);
  double ticks_ns = 0;
  double missed_ns = 0;
  double due_ns = 0;
  for (Phase& phase : phases) {
    if (evades_ticks(phase, period_ns)) {
      missed_ns += phase.due_ns - phase.ticks_ns;
      phase.due_ns = phase.ticks_ns;
    }
    ticks_ns += phase.ticks_ns;
    due_ns += phase.ticks_ns > 0 ? phase.due_ns : 0;
  }
  if (due_ns == 0) return 0;
  missed_ns = std::min(missed_ns, ticks_ns);
  const double value_per_due_ns = (ticks_ns - missed_ns) / due_ns;
  for (const Phase& phase : phases) {
    for (const TimedSample& each : phase.samples) {
      if (!each.is_tick) continue;
      const double share = static_cast<double>(each.sample->value) / phase.ticks_ns;
      each.sample->value = std::llround(share * phase.due_ns * value_per_due_ns);
    }
  }
  return std::llround(missed_ns);
}

}  // namespace sonde::record
