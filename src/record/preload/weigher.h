#pragma once

#include <cstdint>
#include <vector>

#include "model/builder.h"

namespace sonde::record {

// Gives samples their values. A signal only estimates the time that it stands for, so the samples
// of each stretch are scaled to add up to what the thread's own CPU clock says. A long silence,
// when no signal could reach the thread, is recorded as unplaced.
//
// A thread too short to be sure of a sample would mostly come out as unplaced, and otherwise be
// scaled down. So such threads are pooled: those that were hit stand for those that were not.
class Weigher {
 public:
  struct Estimate {
    model::Sample sample;  // whose value is the estimate
    bool is_system = false;
    bool is_from_task_clock = false;
  };

  Weigher(model::Builder& builder, std::int64_t period_ns);

  // The thread's CPU clock reads `cpu_ns`, but that time is not the weigher's to place.
  void begin(model::ThreadId thread, std::int64_t cpu_ns);
  // `system_ns` of the time since the last reading is known to be the kernel's, which raises no
  // signal until it returns.
  void read_clock(model::ThreadId thread, std::int64_t cpu_ns, std::int64_t system_ns = 0);
  void add(const Estimate& estimate);

  // What the thread's clock has shown since begin().
  std::int64_t cpu_ns(model::ThreadId thread) const {
    return accounts_.holds(thread) ? accounts_[thread].lifetime_ns : 0;
  }

  // Moves the samples so far into the profile. A small rest waits for later samples unless this is
  // the last time.
  void settle(bool is_last);

  // Whether the signals have seen so little of the time that they may have seen a biased part.
  bool is_thinly_sampled() const;

 private:
  struct Stretch {
    std::int64_t owed_ns = 0;
    std::size_t samples = 0;
    double task_clock_ns = 0;
    double ticks_ns = 0;
    double ticks_variance = 0;

    double estimated_ns() const { return task_clock_ns + ticks_ns; }
    void add(const Stretch& more);
  };
  struct Scales {
    double task_clock = 0;
    double ticks = 0;
  };
  struct Account {
    std::int64_t clock_ns = 0;
    std::int64_t lifetime_ns = 0;
    Stretch stretch;
    bool is_open = false;  // whether it is in `open_`
  };

  Account& open_account(model::ThreadId thread);
  bool is_short(const Account& account) const { return account.lifetime_ns < short_lifetime_ns_; }
  double placeable_ns(const Stretch& stretch) const;
  Scales scales(const Stretch& stretch) const;
  void add_unplaced(model::ThreadId thread, std::int64_t time_ns);
  void close_stretch(Stretch& stretch, model::ThreadId thread, bool is_last);

  model::Builder& builder_;
  const std::int64_t short_lifetime_ns_;
  const std::int64_t longest_gap_ns_;  // between samples, by chance
  Table<Account, model::ThreadId> accounts_;
  std::vector<model::ThreadId> open_;
  std::vector<Estimate> estimates_;
  Stretch pool_;
  model::ThreadId last_pooled_;
  std::int64_t estimated_ns_ = 0;
  std::int64_t placed_ns_ = 0;
};

}  // namespace sonde::record
