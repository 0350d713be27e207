#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ingest/intake.h"
#include "record/preload/phase_lock.h"

namespace sonde::record {

// The kernel's tick is a fair sampler only for a thread whose own timing does not depend on it.
// This finds the threads that run in step with it, and says how much of each sample still holds.
class TickWatch : ingest::TaskListener {
 public:
  // What a thread has done since it was last judged.
  struct Totals {
    double ticks_ns = 0;       // what its ticks stand for
    double stolen_ns = 0;      // the part of that which a host has taken
    double due_ns = 0;         // the CPU time that is left to them
    double task_clock_ns = 0;  // the rest, which is known to be user time
    double user_ns = 0;        // that, with the task clock's gaps
    double user_ticks_ns = 0;  // what ticks have counted for that user time
  };

  class Doubt {
   public:
    // The share of a sample's estimate that is certain.
    double certain(model::StackId stack, const Table<model::Stack>& stacks) const;

   private:
    friend class TickWatch;

    PhaseLock lock_ = {.ticks = 1};
    double certain_of_all_ = 1;
    std::unordered_map<model::LocationId, double> certain_by_call_;
  };

  TickWatch(ingest::Intake& intake, std::int64_t tick_ns, std::int64_t period_ns)
      : TaskListener(intake.tasks()), intake_(intake), tick_ns_(tick_ns), period_ns_(period_ns) {}

  void note_hit(model::ThreadId thread, const TickHit& hit);
  // Another witness says that a call lasts only this share of the time that ticks give it.
  void note_overrated(model::ThreadId thread, model::LocationId call, double share);

  // A thread that is paced by its work can keep step by chance, but seldom for long. So a lock that
  // is new should be judged later, while the thread runs on.
  bool needs_more_hits(model::ThreadId thread);
  // None if the ticks seem fair.
  std::optional<Doubt> judge(model::ThreadId thread, const Totals& totals);
  // So much has become unplaced because of a doubt.
  void note_doubted(model::ThreadId thread, const Doubt& doubt, std::int64_t time_ns,
                    bool is_system);
  // Warns if that is a noticeable part of `cpu_ns`. False if it does not.
  bool warn(std::int64_t cpu_ns);

 private:
  struct History {
    std::vector<TickHit> hits;
    std::size_t judged_hits = 0;
    std::size_t held_hits = 0;
    bool was_locked = false;
    std::unordered_map<model::LocationId, double> overrated;
  };
  struct Cause {
    std::string program;
    int ticks = 0;
    bool is_system = false;

    auto operator<=>(const Cause&) const = default;
  };

  void forget_thread(model::ThreadId thread) override { histories_.erase(thread); }
  std::optional<PhaseLock> find_lock(const History& history) const;
  bool meets_one_phase(std::span<const TickHit> new_hits, const Totals& totals) const;
  double fair_share_of_ticks(const Totals& totals) const;
  double chance_ns(const Totals& totals) const;
  double chance_ns(double expected_ns) const;

  ingest::Intake& intake_;
  const std::int64_t tick_ns_;
  const std::int64_t period_ns_;
  std::unordered_map<model::ThreadId, History> histories_;
  std::map<Cause, std::int64_t> doubted_ns_;
};

}  // namespace sonde::record
