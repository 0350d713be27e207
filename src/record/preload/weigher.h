#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ingest/intake.h"
#include "record/preload/tick_watch.h"

namespace sonde::record {

// Gives samples their values. A signal only estimates the time that it stands for, so the samples
// of each stretch are scaled to add up to what the thread's own CPU clock says. A long silence,
// when no signal could reach the thread, is recorded as unplaced.
//
// A task clock measures user time well, so what it leaves of the CPU time is system time, whatever
// the ticks say. Ticks that are in doubt keep only what is certain, and the rest is unplaced.
//
// A thread too short to be sure of a sample would mostly come out as unplaced, and otherwise be
// scaled down. So such threads are pooled: those that were hit stand for those that were not.
class Weigher : ingest::TaskListener {
 public:
  struct Estimate {
    model::Sample sample;  // whose value is the estimate
    bool is_system = false;
    bool is_from_task_clock = false;
    bool is_start_up = false;  // of time that passed before the thread's lifetime begins
    bool is_booked = true;
    std::int64_t owed_ns = 0;  // by its stretch, up to this sample
  };

  Weigher(ingest::Intake& intake, std::int64_t period_ns, std::int64_t tick_ns);

  // The thread's CPU clock reads `cpu_ns`, but that time is not the weigher's to place.
  // Unless `is_booked`, another engine gives the thread's CPU time, and these samples serve --wall.
  void begin(model::ThreadId thread, std::int64_t cpu_ns, bool is_booked = true);
  // Time in exec and in the loader, where nothing can sample.
  void add_start_up(model::ThreadId thread, std::int64_t cpu_ns, std::int64_t user_ticks_ns,
                    std::int64_t system_ticks_ns);
  // `system_ns` of the time since the last reading is known to be the kernel's, which raises no
  // signal until it returns.
  void read_clock(model::ThreadId thread, std::int64_t cpu_ns, std::int64_t system_ns = 0);
  void add(const Estimate& estimate);
  // The thread's task clock says nothing of so much of its time.
  void note_task_clock_gap(model::ThreadId thread, std::int64_t time_ns) {
    open_account(thread).stretch.gaps_ns += static_cast<double>(time_ns);
  }
  // Likewise for all the time that is not settled yet.
  void note_task_clock_start(model::ThreadId thread) {
    note_task_clock_gap(thread, open_account(thread).stretch.owed_ns);
  }
  // Ticks have counted so much of the user time that the task clock measures.
  void note_user_ticks(model::ThreadId thread, std::int64_t time_ns) {
    open_account(thread).stretch.user_ticks_ns += static_cast<double>(time_ns);
  }
  // A host has stolen so much of the time that the thread's ticks stand for.
  void note_stolen(model::ThreadId thread, std::int64_t time_ns) {
    open_account(thread).stretch.stolen_ns += static_cast<double>(time_ns);
  }
  TickWatch& tick_watch() { return tick_watch_; }

  // What the thread's clock has shown since begin().
  std::int64_t cpu_ns(model::ThreadId thread) const {
    const Account* account = accounts_.find(thread);
    return account ? account->lifetime_ns : 0;
  }
  // The same for all threads that are booked, with their start-up.
  std::int64_t booked_cpu_ns() const { return booked_cpu_ns_; }

  // Returns the samples so far, with their values. A small rest waits for later samples unless this
  // is the last time. With `may_hold`, so do the samples of a thread that is not judged yet.
  std::vector<Estimate> settle(bool is_last, bool may_hold = false);

  // Whether the signals have seen so little of the time that they may have seen a biased part.
  bool is_thinly_sampled() const;

 private:
  struct Stretch {
    std::int64_t owed_ns = 0;
    std::size_t samples = 0;
    double task_clock_ns = 0;
    double ticks_ns = 0;
    double ticks_variance = 0;
    double gaps_ns = 0;
    double user_ticks_ns = 0;
    double stolen_ns = 0;
    bool owes_system_time = false;

    double estimated_ns() const { return task_clock_ns + ticks_ns; }
    void add(const Stretch& more);
  };
  struct Scales {
    double task_clock = 0;
    double ticks = 0;
    double placed_ns = 0;  // what the samples then add up to
  };
  struct Account {
    std::int64_t clock_ns = 0;
    std::int64_t lifetime_ns = 0;
    Stretch stretch;
    double leeway_ns = 0;  // how much user samples have been given beyond their measure
    // These are set while samples are settled.
    Scales scales;
    std::optional<TickWatch::Doubt> doubt;
    bool is_held = false;
    bool is_open = false;  // whether it is in `open_`
    bool is_booked = true;
  };
  // Where unplaced time goes, also after the thread is forgotten.
  struct Place {
    model::ThreadId thread;
    std::int64_t time_ns = 0;
    bool is_booked = true;
  };

  void forget_thread(model::ThreadId thread) override;
  Place place_of(model::ThreadId thread);
  void pool_if_short(model::ThreadId thread);
  Account& open_account(model::ThreadId thread);
  bool is_short(const Account& account) const { return account.lifetime_ns < short_lifetime_ns_; }
  double placeable_ns(const Stretch& stretch) const;
  Scales share_correction(const Stretch& stretch) const;
  void limit_task_clock(Account& account) const;
  void scale_to_certain_part(Account& account) const;
  void judge_ticks();
  void scale_estimates(const Scales& of_pool);
  void follow_phases();
  std::vector<Estimate> take_held_estimates();
  void add_unplaced(const Place& place, std::int64_t time_ns, bool is_system = false);
  void close_stretch(Stretch& stretch, double placed_ns, const Place& place, bool is_last);

  ingest::Intake& intake_;
  TickWatch tick_watch_;
  const std::int64_t tick_ns_;
  const std::int64_t short_lifetime_ns_;
  const std::int64_t longest_gap_ns_;  // between samples, by chance
  const std::int64_t tick_period_ns_;  // between the samples of ticks
  SparseTable<Account, model::ThreadId> accounts_;
  std::vector<model::ThreadId> open_;
  std::vector<Estimate> estimates_;
  std::vector<Estimate> settled_;
  Stretch pool_;
  Place last_pooled_;
  std::int64_t booked_cpu_ns_ = 0;
  struct {
    double user_ns = 0;
    double system_ns = 0;
  } start_up_ticks_;
  std::int64_t estimated_ns_ = 0;
  std::int64_t placed_ns_ = 0;
};

}  // namespace sonde::record
