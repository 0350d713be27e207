#include "record/preload/weigher.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "record/clock.h"

namespace sonde::record {

Weigher::Weigher(model::Builder& builder, std::int64_t period_ns)
    : builder_(builder),
      short_lifetime_ns_(std::max(12 * kMillisecond, 3 * period_ns)),
      largest_rest_ns_(std::max(50 * kMillisecond, 8 * period_ns)) {
  builder_.samples(model::user_metric());
  builder_.samples(model::system_metric());
}

// Chance explains a shortfall of some standard deviations, but no more: beyond that the thread ran
// where no signal could reach it.
double Weigher::Stretch::scale() const {
  if (estimated_ns == 0) return 0;
  constexpr double kDeviations = 4;
  constexpr double kAlwaysPlausible = 1.25;
  const double limit = std::max(1 + kDeviations / std::sqrt(samples), kAlwaysPlausible);
  return std::min(static_cast<double>(owed_ns) / static_cast<double>(estimated_ns), limit);
}

Weigher::Account& Weigher::open_account(model::ThreadId thread) {
  if (!accounts_.holds(thread)) accounts_.resize(thread.index() + 1);
  Account& account = accounts_[thread];
  if (!std::exchange(account.is_open, true)) open_.push_back(thread);
  return account;
}

void Weigher::begin(model::ThreadId thread, std::int64_t cpu_ns) {
  open_account(thread).clock_ns = cpu_ns;
}

void Weigher::read_clock(model::ThreadId thread, std::int64_t cpu_ns) {
  Account& account = open_account(thread);
  if (cpu_ns <= account.clock_ns) return;
  const std::int64_t passed = cpu_ns - std::exchange(account.clock_ns, cpu_ns);
  account.lifetime_ns += passed;
  account.stretch.owed_ns += passed;
}

void Weigher::add(const Estimate& estimate) {
  if (estimate.sample.value <= 0) return;
  Stretch& stretch = open_account(estimate.sample.thread).stretch;
  stretch.estimated_ns += estimate.sample.value;
  ++stretch.samples;
  estimates_.push_back(estimate);
}

void Weigher::settle(bool is_last) {
  if (is_last) {
    for (const model::ThreadId thread : accounts_.ids()) open_account(thread);
  }
  for (const model::ThreadId thread : open_) {
    Account& account = accounts_[thread];
    if (!is_short(account) || (account.stretch.owed_ns == 0 && account.stretch.samples == 0))
      continue;
    const Stretch own = std::exchange(account.stretch, {});
    pool_ = {pool_.owed_ns + own.owed_ns, pool_.estimated_ns + own.estimated_ns,
             pool_.samples + own.samples};
    last_pooled_ = thread;
  }

  model::SampleTable& user = builder_.samples(model::user_metric());
  model::SampleTable& system = builder_.samples(model::system_metric());
  for (Estimate& estimate : estimates_) {
    const Account& account = accounts_[estimate.sample.thread];
    const double scale = (is_short(account) ? pool_ : account.stretch).scale();
    estimate.sample.value = std::llround(static_cast<double>(estimate.sample.value) * scale);
    if (estimate.sample.value > 0) (estimate.is_system ? system : user).add(estimate.sample);
  }
  estimates_.clear();

  for (const model::ThreadId thread : open_) {
    close_stretch(accounts_[thread].stretch, thread, is_last);
    accounts_[thread].is_open = false;
  }
  open_.clear();
  close_stretch(pool_, last_pooled_, is_last);
}

void Weigher::close_stretch(Stretch& stretch, model::ThreadId thread, bool is_last) {
  const std::int64_t placed =
      std::llround(stretch.scale() * static_cast<double>(stretch.estimated_ns));
  stretch = {.owed_ns = std::max<std::int64_t>(stretch.owed_ns - placed, 0)};
  if (stretch.owed_ns <= (is_last ? 0 : largest_rest_ns_)) return;
  builder_.samples(model::user_metric())
      .add({.stack = builder_.stack({}, builder_.marker(model::Marker::kUnplaced)),
            .thread = thread,
            .time_ns = builder_.profile().threads[thread].end_ns,
            .value = std::exchange(stretch.owed_ns, 0)});
}

}  // namespace sonde::record
