#pragma once

#include <cstdint>
#include <vector>

#include "model/builder.h"

namespace sonde::record {

// Gives samples their values. A signal only estimates the time that it stands for, so the samples
// of each stretch are scaled to add up to what the thread's own CPU clock says. Time that this
// cannot plausibly cover is recorded as unplaced.
//
// A thread too short to be sure of a sample would mostly come out as unplaced, and otherwise be
// scaled down. So such threads are pooled: those that were hit stand for those that were not.
class Weigher {
 public:
  struct Estimate {
    model::Sample sample;  // whose value is the estimate
    bool is_system = false;
  };

  Weigher(model::Builder& builder, std::int64_t period_ns);

  // The thread's CPU clock reads `cpu_ns`, but that time is not the weigher's to place.
  void begin(model::ThreadId thread, std::int64_t cpu_ns);
  void read_clock(model::ThreadId thread, std::int64_t cpu_ns);
  void add(const Estimate& estimate);

  // Moves the samples so far into the profile. A small rest waits for later samples unless this is
  // the last time.
  void settle(bool is_last);

 private:
  struct Stretch {
    std::int64_t owed_ns = 0;
    std::int64_t estimated_ns = 0;
    std::size_t samples = 0;

    double scale() const;
  };
  struct Account {
    std::int64_t clock_ns = 0;
    std::int64_t lifetime_ns = 0;
    Stretch stretch;
    bool is_open = false;  // whether it is in `open_`
  };

  Account& open_account(model::ThreadId thread);
  bool is_short(const Account& account) const { return account.lifetime_ns < short_lifetime_ns_; }
  void close_stretch(Stretch& stretch, model::ThreadId thread, bool is_last);

  model::Builder& builder_;
  const std::int64_t short_lifetime_ns_;
  const std::int64_t largest_rest_ns_;
  Table<Account, model::ThreadId> accounts_;
  std::vector<model::ThreadId> open_;
  std::vector<Estimate> estimates_;
  Stretch pool_;
  model::ThreadId last_pooled_;
};

}  // namespace sonde::record
