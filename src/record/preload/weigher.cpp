#include "record/preload/weigher.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "record/clock.h"

namespace sonde::record {

Weigher::Weigher(model::Builder& builder, std::int64_t period_ns)
    : builder_(builder),
      short_lifetime_ns_(std::max(12 * kMillisecond, 3 * period_ns)),
      longest_gap_ns_(std::max(200 * kMillisecond, 10 * period_ns)) {
  builder_.samples(model::user_metric());
  builder_.samples(model::system_metric());
}

double Weigher::scale(const Stretch& stretch) const {
  if (stretch.estimated_ns == 0) return 0;
  const auto estimated = static_cast<double>(stretch.estimated_ns);
  const double most = estimated + static_cast<double>(stretch.samples * longest_gap_ns_);
  return std::min(static_cast<double>(stretch.owed_ns), most) / estimated;
}

bool Weigher::is_thinly_sampled() const {
  return placed_ns_ > 2 * (estimated_ns_ + longest_gap_ns_);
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

void Weigher::read_clock(model::ThreadId thread, std::int64_t cpu_ns, std::int64_t system_ns) {
  Account& account = open_account(thread);
  if (cpu_ns <= account.clock_ns) return;
  const std::int64_t passed = cpu_ns - std::exchange(account.clock_ns, cpu_ns);
  account.lifetime_ns += passed;
  const std::int64_t silence = passed - system_ns > longest_gap_ns_ ? passed - system_ns : 0;
  account.stretch.owed_ns += passed - silence;
  if (silence > 0) add_unplaced(thread, silence);
}

void Weigher::add(const Estimate& estimate) {
  // A tick that was held back tells of the silence that read_clock() has dealt with.
  const bool was_held_back = !estimate.is_system && estimate.sample.value > longest_gap_ns_;
  if (estimate.sample.value <= 0 || was_held_back) return;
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
    const double factor = scale(is_short(account) ? pool_ : account.stretch);
    estimate.sample.value = std::llround(static_cast<double>(estimate.sample.value) * factor);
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
      std::llround(scale(stretch) * static_cast<double>(stretch.estimated_ns));
  estimated_ns_ += stretch.estimated_ns;
  placed_ns_ += placed;
  stretch = {.owed_ns = std::max<std::int64_t>(stretch.owed_ns - placed, 0)};
  if (stretch.owed_ns > (is_last ? 0 : longest_gap_ns_)) {
    add_unplaced(thread, std::exchange(stretch.owed_ns, 0));
  }
}

void Weigher::add_unplaced(model::ThreadId thread, std::int64_t time_ns) {
  builder_.samples(model::user_metric())
      .add({.stack = builder_.stack({}, builder_.marker(model::Marker::kUnplaced)),
            .thread = thread,
            .time_ns = builder_.profile().threads[thread].end_ns,
            .value = time_ns});
}

}  // namespace sonde::record
