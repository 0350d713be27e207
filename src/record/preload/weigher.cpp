#include "record/preload/weigher.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "base/durations.h"
#include "record/preload/tick_phases.h"

namespace sonde::record {

Weigher::Weigher(ingest::Intake& intake, std::int64_t period_ns, std::int64_t tick_ns)
    : TaskListener(intake.tasks()),
      intake_(intake),
      tick_watch_(intake, tick_ns, period_ns),
      tick_ns_(tick_ns),
      short_lifetime_ns_(std::max(12 * kMillisecond, 3 * period_ns)),
      longest_gap_ns_(std::max(200 * kMillisecond, 10 * period_ns)),
      tick_period_ns_(std::max(tick_ns, period_ns)) {}

void Weigher::Stretch::add(const Stretch& more) {
  owed_ns += more.owed_ns;
  samples += more.samples;
  task_clock_ns += more.task_clock_ns;
  ticks_ns += more.ticks_ns;
  ticks_variance += more.ticks_variance;
}

double Weigher::placeable_ns(const Stretch& stretch) const {
  return std::min(static_cast<double>(stretch.owed_ns),
                  stretch.estimated_ns() + static_cast<double>(stretch.samples * longest_gap_ns_));
}

// The two clocks share the correction by their variances, so that the ticks, which only count
// chance hits, take most of it.
Weigher::Scales Weigher::share_correction(const Stretch& stretch) const {
  constexpr double kTaskClockError = 0.02;
  if (stretch.samples == 0) return {};
  const double placeable = placeable_ns(stretch);
  const double even = placeable / stretch.estimated_ns();
  if (stretch.task_clock_ns == 0 || stretch.ticks_ns == 0) return {even, even, placeable};

  const double variance =
      stretch.ticks_variance + std::pow(kTaskClockError * stretch.task_clock_ns, 2);
  const double correction =
      (placeable - stretch.estimated_ns()) * stretch.ticks_variance / variance;
  const double ticks =
      std::clamp(1 + correction / stretch.ticks_ns, 1 / kLargestTickError, kLargestTickError);
  const double task_clock = (placeable - ticks * stretch.ticks_ns) / stretch.task_clock_ns;
  return task_clock > 0 ? Scales{task_clock, ticks, placeable} : Scales{even, even, placeable};
}

// User samples take no time that their clock has not seen. That waits for ticks in the kernel.
void Weigher::limit_task_clock(Account& account) const {
  constexpr double kLargestError = 1.01;
  // So that a short run, whose system time no tick has met by chance, has no unplaced time.
  constexpr double kTicksOfLeeway = 3;
  const Stretch& stretch = account.stretch;
  Scales& scales = account.scales;
  const double measured_ns = std::max(scales.placed_ns - stretch.gaps_ns, stretch.task_clock_ns);
  const double most = kLargestError * scales.placed_ns / measured_ns;
  const double excess_ns = (scales.task_clock - most) * stretch.task_clock_ns;
  if (stretch.task_clock_ns == 0 || excess_ns <= 0) return;
  const double allowed_ns =
      std::min(excess_ns, kTicksOfLeeway * static_cast<double>(tick_ns_) - account.leeway_ns);
  account.leeway_ns += allowed_ns;
  scales.task_clock = most + allowed_ns / stretch.task_clock_ns;
  scales.placed_ns -= excess_ns - allowed_ns;
}

// The estimates of ticks have been cut to their certain part, and are never scaled up.
void Weigher::scale_to_certain_part(Account& account) const {
  const Stretch& stretch = account.stretch;
  const auto owed_ns = static_cast<double>(stretch.owed_ns);
  const double task_clock =
      stretch.task_clock_ns > 0
          ? owed_ns / std::max(owed_ns - stretch.gaps_ns, stretch.task_clock_ns)
          : 0;
  const double user_ns = task_clock * stretch.task_clock_ns;
  const double ticks_ns = std::min(stretch.ticks_ns, std::max(owed_ns - user_ns, 0.0));
  account.scales = {task_clock, ticks_ns > 0 ? ticks_ns / stretch.ticks_ns : 0, user_ns + ticks_ns};
}

// Takes the threads whose ticks need more time to be judged out of `open_`, and returns their
// samples.
std::vector<Weigher::Estimate> Weigher::take_held_estimates() {
  std::erase_if(open_, [this](model::ThreadId thread) {
    return accounts_[thread].is_held = tick_watch_.needs_more_hits(thread);
  });
  const auto held = std::ranges::stable_partition(estimates_, [this](const Estimate& estimate) {
    return !accounts_[estimate.sample.thread].is_held;
  });
  std::vector<Estimate> estimates(held.begin(), held.end());
  estimates_.erase(held.begin(), held.end());
  return estimates;
}

void Weigher::judge_ticks() {
  for (const model::ThreadId thread : open_) {
    Account& account = accounts_[thread];
    Stretch& stretch = account.stretch;
    if (is_short(account)) continue;
    stretch.owes_system_time |= stretch.task_clock_ns > 0;
    const TickWatch::Totals totals = {
        .ticks_ns = stretch.ticks_ns,
        .stolen_ns = stretch.stolen_ns,
        .due_ns = static_cast<double>(stretch.owed_ns) - stretch.task_clock_ns,
        .task_clock_ns = stretch.task_clock_ns,
        .user_ns = stretch.task_clock_ns + stretch.gaps_ns,
        .user_ticks_ns = stretch.user_ticks_ns};
    // Without any sample, the thread may as well have blocked the signal.
    account.doubt = stretch.samples == 0 ? std::nullopt : tick_watch_.judge(thread, totals);
    if (account.doubt) stretch.ticks_ns = 0;
  }
  for (Estimate& estimate : estimates_) {
    Account& account = accounts_[estimate.sample.thread];
    if (!account.doubt || estimate.is_from_task_clock) continue;
    const double certain = account.doubt->certain(estimate.sample.stack, intake_.code().stacks());
    estimate.sample.value = std::llround(static_cast<double>(estimate.sample.value) * certain);
    account.stretch.ticks_ns += static_cast<double>(estimate.sample.value);
  }
}

void Weigher::scale_estimates(const Scales& of_pool) {
  for (Estimate& estimate : estimates_) {
    const Account& account = accounts_[estimate.sample.thread];
    const Scales& scale = is_short(account) ? of_pool : account.scales;
    const double factor = estimate.is_from_task_clock ? scale.task_clock : scale.ticks;
    estimate.sample.value = std::llround(static_cast<double>(estimate.sample.value) * factor);
    estimate.is_booked = account.is_booked;
  }
  std::erase_if(estimates_, [](const Estimate& estimate) { return estimate.sample.value <= 0; });
}

void Weigher::follow_phases() {
  std::unordered_map<model::ThreadId, std::vector<TimedSample>> by_thread;
  for (Estimate& estimate : estimates_) {
    const Account& account = accounts_[estimate.sample.thread];
    if (account.stretch.ticks_ns > 0 && !account.doubt && !is_short(account)) {
      by_thread[estimate.sample.thread].push_back(
          {&estimate.sample, estimate.owed_ns, !estimate.is_from_task_clock});
    }
  }
  for (const auto& [thread, samples] : by_thread) {
    const std::int64_t missed_ns =
        share_among_phases(samples, tick_period_ns_, intake_.code().stacks());
    if (missed_ns == 0) continue;
    const Account& account = accounts_[thread];
    const bool is_system = account.stretch.owes_system_time;
    add_unplaced(place_of(thread), missed_ns, is_system);
    if (account.is_booked) tick_watch_.note_doubted(thread, {}, missed_ns, is_system);
  }
}

bool Weigher::is_thinly_sampled() const {
  return placed_ns_ > 2 * (estimated_ns_ + longest_gap_ns_);
}

Weigher::Account& Weigher::open_account(model::ThreadId thread) {
  Account& account = accounts_[thread];
  if (!std::exchange(account.is_open, true)) open_.push_back(thread);
  return account;
}

void Weigher::begin(model::ThreadId thread, std::int64_t cpu_ns, bool is_booked) {
  Account& account = open_account(thread);
  account.clock_ns = cpu_ns;
  account.is_booked = is_booked;
}

// Few ticks meet one start, so it is divided by those of all starts so far.
void Weigher::add_start_up(model::ThreadId thread, std::int64_t cpu_ns, std::int64_t user_ticks_ns,
                           std::int64_t system_ticks_ns) {
  if (cpu_ns <= 0 || !accounts_[thread].is_booked) return;
  booked_cpu_ns_ += cpu_ns;
  const model::StackId stack = intake_.code().marker_stack(model::Marker::kStartUp);
  if (user_ticks_ns >= 0 && system_ticks_ns >= 0 && (user_ticks_ns > 0 || system_ticks_ns > 0)) {
    start_up_ticks_.user_ns += static_cast<double>(user_ticks_ns);
    start_up_ticks_.system_ns += static_cast<double>(system_ticks_ns);
  }
  const double ticks_ns = start_up_ticks_.user_ns + start_up_ticks_.system_ns;
  const std::int64_t user_ns =
      ticks_ns > 0 ? std::llround(start_up_ticks_.user_ns / ticks_ns * cpu_ns) : 0;
  for (const auto& [time_ns, is_system] :
       {std::pair(user_ns, false), std::pair(cpu_ns - user_ns, true)}) {
    if (time_ns == 0) continue;
    settled_.push_back({.sample = {stack, thread, intake_.tasks()[thread].start_ns, time_ns},
                        .is_system = is_system,
                        .is_start_up = true});
  }
}

void Weigher::read_clock(model::ThreadId thread, std::int64_t cpu_ns, std::int64_t system_ns) {
  Account& account = open_account(thread);
  if (cpu_ns <= account.clock_ns) return;
  const std::int64_t passed = cpu_ns - std::exchange(account.clock_ns, cpu_ns);
  account.lifetime_ns += passed;
  if (account.is_booked) booked_cpu_ns_ += passed;
  const std::int64_t silence = passed - system_ns > longest_gap_ns_ ? passed - system_ns : 0;
  account.stretch.owed_ns += passed - silence;
  if (silence > 0) add_unplaced(place_of(thread), silence);
}

void Weigher::add(const Estimate& estimate) {
  // A tick that was held back tells of the silence that read_clock() has dealt with.
  const bool was_held_back = !estimate.is_system && estimate.sample.value > longest_gap_ns_;
  if (estimate.sample.value <= 0 || was_held_back) return;
  Account& account = open_account(estimate.sample.thread);
  Stretch& stretch = account.stretch;
  const auto value = static_cast<double>(estimate.sample.value);
  if (estimate.is_from_task_clock) {
    stretch.task_clock_ns += value;
  } else {
    stretch.ticks_ns += value;
    stretch.ticks_variance += value * value;
    tick_watch_.note_hit(estimate.sample.thread,
                         {estimate.sample.time_ns, account.clock_ns, estimate.sample.stack});
  }
  ++stretch.samples;
  estimates_.emplace_back(estimate).owed_ns = stretch.owed_ns;
}

Weigher::Place Weigher::place_of(model::ThreadId thread) {
  return {thread, intake_.tasks()[thread].end_ns, accounts_[thread].is_booked};
}

void Weigher::pool_if_short(model::ThreadId thread) {
  Account& account = accounts_[thread];
  if (!is_short(account) || (account.stretch.owed_ns == 0 && account.stretch.samples == 0)) return;
  pool_.add(std::exchange(account.stretch, {}));
  last_pooled_ = place_of(thread);
}

// Its samples were settled before, so at most a small rest is left.
void Weigher::forget_thread(model::ThreadId thread) {
  pool_if_short(thread);
  close_stretch(accounts_[thread].stretch, 0, place_of(thread), true);
  accounts_.erase(thread);
}

std::vector<Weigher::Estimate> Weigher::settle(bool is_last, bool may_hold) {
  if (is_last) {
    for (const model::ThreadId thread : accounts_.ids()) open_account(thread);
  }
  for (const model::ThreadId thread : open_) pool_if_short(thread);
  std::vector<model::ThreadId> held_threads = open_;
  std::vector<Estimate> held = may_hold ? take_held_estimates() : std::vector<Estimate>();
  judge_ticks();
  const Scales of_pool = share_correction(pool_);
  for (const model::ThreadId thread : open_) {
    Account& account = accounts_[thread];
    if (account.doubt) {
      scale_to_certain_part(account);
    } else {
      account.scales = share_correction(account.stretch);
      limit_task_clock(account);
    }
  }

  scale_estimates(of_pool);
  follow_phases();
  std::ranges::copy_if(estimates_, std::back_inserter(settled_),
                       [](const Estimate& estimate) { return estimate.sample.value > 0; });
  estimates_ = std::move(held);

  for (const model::ThreadId thread : open_) {
    Account& account = accounts_[thread];
    const std::optional<TickWatch::Doubt> doubt = std::exchange(account.doubt, std::nullopt);
    if (doubt && account.is_booked) {
      tick_watch_.note_doubted(thread, *doubt,
                               account.stretch.owed_ns - std::llround(account.scales.placed_ns),
                               account.stretch.owes_system_time);
    }
    close_stretch(account.stretch, account.scales.placed_ns, place_of(thread), is_last || doubt);
    account.is_open = false;
  }
  std::erase_if(held_threads, [this](model::ThreadId id) { return !accounts_[id].is_open; });
  open_ = std::move(held_threads);
  close_stretch(pool_, of_pool.placed_ns, last_pooled_, is_last);
  return std::exchange(settled_, {});
}

void Weigher::close_stretch(Stretch& stretch, double placed_ns, const Place& place, bool is_last) {
  const std::int64_t placed = std::llround(placed_ns);
  estimated_ns_ += std::llround(stretch.estimated_ns());
  placed_ns_ += placed;
  const std::int64_t rest_ns = std::max<std::int64_t>(stretch.owed_ns - placed, 0);
  const bool is_system = stretch.owes_system_time;
  if (rest_ns > (is_last ? 0 : longest_gap_ns_)) {
    add_unplaced(place, rest_ns, is_system);
    stretch = {};
  } else {
    stretch = {.owed_ns = rest_ns, .owes_system_time = is_system && rest_ns > 0};
  }
}

void Weigher::add_unplaced(const Place& place, std::int64_t time_ns, bool is_system) {
  const model::StackId stack = intake_.code().marker_stack(model::Marker::kUnplaced);
  settled_.push_back({.sample = {stack, place.thread, place.time_ns, time_ns},
                      .is_system = is_system,
                      .is_booked = place.is_booked});
}

}  // namespace sonde::record
