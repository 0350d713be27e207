#include "record/preload/tick_watch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/durations.h"
#include "model/warnings/ticks.h"

namespace sonde::record {

double TickWatch::Doubt::certain(model::StackId stack, const Table<model::Stack>& stacks) const {
  double share = certain_of_all_;
  const auto limit_by = [&](const auto& shares, auto key) {
    if (const auto found = shares.find(key); found != shares.end()) {
      share = std::min(share, found->second);
    }
  };
  limit_by(lock_.certain, model::StackId());
  for (; stack; stack = stacks[stack].caller) {
    limit_by(lock_.certain, stack);
    limit_by(certain_by_call_, stacks[stack].location);
  }
  return share;
}

void TickWatch::note_hit(model::ThreadId thread, const TickHit& hit) {
  histories_[thread].hits.push_back(hit);
}

void TickWatch::note_overrated(model::ThreadId thread, model::LocationId call, double share) {
  histories_[thread].overrated[call] = share;
}

// How far a sum of ticks may be from what is expected, without any pattern behind it.
double TickWatch::chance_ns(double expected_ns) const {
  constexpr double kDeviations = 4;
  const auto weight_ns = static_cast<double>(std::max(tick_ns_, period_ns_));
  return kDeviations * std::sqrt(weight_ns * std::max(expected_ns, weight_ns));
}

// The task clock is off by some percent where a host steals time.
double TickWatch::chance_ns(const Totals& totals) const {
  constexpr double kTaskClockError = 0.1;
  return chance_ns(totals.due_ns) + kTaskClockError * totals.task_clock_ns;
}

// Ticks that count far more user time than there was keep meeting one part of a cycle. They then
// overrate the system time of that part as much.
double TickWatch::fair_share_of_ticks(const Totals& totals) const {
  constexpr double kClearlyMore = 1.5;
  const bool is_overrated =
      totals.user_ticks_ns > kClearlyMore * totals.user_ns + chance_ns(totals.user_ns);
  return is_overrated ? totals.user_ns / totals.user_ticks_ns : 1;
}

// A cycle that divides the tick is met at a single point. It shows where the thread does less than
// the ticks suggest: each of them meets it although it sleeps, or in the kernel although it is
// mostly outside.
bool TickWatch::meets_one_phase(std::span<const TickHit> new_hits, const Totals& totals) const {
  constexpr std::size_t kFewHits = 24;
  constexpr double kNearlyAll = 0.9;
  constexpr double kClearlyLess = 0.85;
  constexpr double kFarMore = 2.5;
  const double counted_ns = totals.ticks_ns - totals.stolen_ns;
  if (counted_ns > kFarMore * std::max(totals.due_ns, 0.0) + chance_ns(totals)) return true;
  if (new_hits.size() < kFewHits) return false;
  const auto span_ns = static_cast<double>(new_hits.back().time_ns - new_hits.front().time_ns);
  const bool meets_each =
      static_cast<double>(std::ssize(new_hits) * tick_ns_) > kNearlyAll * span_ns;
  return meets_each && totals.due_ns < kClearlyLess * counted_ns;
}

std::optional<PhaseLock> TickWatch::find_lock(const History& history) const {
  const std::vector<TickHit>& hits = history.hits;
  if (history.judged_hits == hits.size() || takes_turns_at_ticks(hits, tick_ns_)) {
    return std::nullopt;
  }
  return find_phase_lock(hits, hits[history.judged_hits].time_ns, tick_ns_,
                         intake_.code().stacks());
}

bool TickWatch::needs_more_hits(model::ThreadId thread) {
  constexpr std::int64_t kLongestHold = 3 * kSecond;
  const auto found = histories_.find(thread);
  if (found == histories_.end()) return false;
  History& history = found->second;
  const std::vector<TickHit>& hits = history.hits;
  const std::size_t known_hits = std::exchange(history.held_hits, hits.size());
  if (history.was_locked || hits.size() <= std::max(known_hits, history.judged_hits)) return false;
  const std::span<const TickHit> new_hits = std::span(hits).subspan(history.judged_hits);
  const std::int64_t span_ns = new_hits.back().time_ns - new_hits.front().time_ns;
  // One that sleeps much of the time is paced by a timer.
  const bool is_busy = 4 * std::ssize(new_hits) * tick_ns_ > 3 * span_ns;
  return is_busy && span_ns < kLongestHold && find_lock(history);
}

std::optional<TickWatch::Doubt> TickWatch::judge(model::ThreadId thread, const Totals& totals) {
  constexpr std::int64_t kTicksToRemember = 1000;
  History& history = histories_[thread];
  std::vector<TickHit>& hits = history.hits;
  const std::span<const TickHit> new_hits = std::span(hits).subspan(history.judged_hits);
  Doubt doubt;
  doubt.certain_by_call_ = std::exchange(history.overrated, {});

  const std::optional<PhaseLock> lock = find_lock(history);
  history.was_locked = lock.has_value();
  if (lock) doubt.lock_ = *lock;
  doubt.certain_of_all_ =
      !lock && meets_one_phase(new_hits, totals) ? 0 : fair_share_of_ticks(totals);
  // The thread runs between the ticks, and the few that meet it say nothing of the rest.
  const bool evades_ticks = totals.due_ns > 2 * totals.ticks_ns + chance_ns(totals);

  if (!hits.empty()) {
    const std::int64_t oldest_ns = hits.back().time_ns - kTicksToRemember * tick_ns_;
    std::erase_if(hits, [&](const TickHit& hit) { return hit.time_ns < oldest_ns; });
  }
  history.judged_hits = history.held_hits = hits.size();
  const bool is_fair =
      !lock && !evades_ticks && doubt.certain_of_all_ == 1 && doubt.certain_by_call_.empty();
  return is_fair ? std::nullopt : std::optional(std::move(doubt));
}

void TickWatch::note_doubted(model::ThreadId thread, const Doubt& doubt, std::int64_t time_ns,
                             bool is_system) {
  const ingest::TaskRegistry& tasks = intake_.tasks();
  doubted_ns_[{tasks[tasks[thread].process].name, doubt.lock_.ticks, is_system}] += time_ns;
}

bool TickWatch::warn(std::int64_t cpu_ns) {
  constexpr std::int64_t kNoticeablePercent = 3;
  std::int64_t sum_ns = 0;
  for (const auto& [cause, time_ns] : doubted_ns_) sum_ns += time_ns;
  if (sum_ns == 0 || 100 * sum_ns < kNoticeablePercent * cpu_ns) return false;
  const Cause& cause =
      std::ranges::max_element(doubted_ns_, {}, [](auto& entry) { return entry.second; })->first;
  const double tick_ms = static_cast<double>(tick_ns_) / kMillisecond;
  const auto& warning = cause.is_system ? model::warnings::kSystemTimeInStepWithTick
                                        : model::warnings::kInStepWithTick;
  intake_.warn(warning(cause.program, cause.ticks * tick_ms, tick_ms));
  return true;
}

}  // namespace sonde::record
