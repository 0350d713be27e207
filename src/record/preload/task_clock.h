#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <unordered_map>

#include "base/file.h"
#include "model/run.h"
#include "record/preload/signal_state.h"

namespace sonde::record {

// The perf events that signal the program's threads once a period of user time. The recorder holds
// them, so the program has no descriptor of ours, and they stop when the recorder does.
class TaskClocks {
 public:
  explicit TaskClocks(std::int64_t period_ns);

  struct Target {
    model::ThreadId thread;
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    bool is_emulated = false;
  };

  // Passes over a thread that has one already or cannot have one: its CPU timer then samples it.
  void attach(std::span<const Target> targets);
  void detach(model::ThreadId thread) { clocks_.erase(thread); }
  void detach_all() { clocks_.clear(); }

  // Returns the time that the signal stands for.
  std::int64_t count_signal(model::ThreadId thread);
  // Whether the thread's clock has fired, and any silence since then can be chance.
  bool is_running(model::ThreadId thread) const;
  // Call this after each reading of the signals.
  void vary_periods();
  // Call this a few times a second.
  void maintain();

  // A signal that finds the user's queue full comes as SIGIO instead. The first of these takes all
  // clocks away, and the second those with little room, if this process has little. Threads get
  // new ones after the next maintain().
  void rest();
  void check_queue(std::uint32_t pid);
  // Whether a thread went without a clock for lack of room.
  bool has_lacked_room() const { return has_lacked_room_; }

  // Tries to open one.
  bool are_allowed() const;
  // Whether the system has refused one to this user.
  bool is_refused() const { return is_refused_; }

 private:
  static constexpr std::uint32_t kMostSilentPeriods = 3;

  struct Clock {
    Descriptor event;
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    int signal = 0;
    std::uint64_t period_ns = 0;
    std::uint64_t changes = 0;     // of its period
    std::uint64_t dropped_ns = 0;  // by a change of the period, and in no signal yet
    std::uint32_t signals = 0;     // since its period was set
    std::uint64_t caught = 0;      // the signals that had a handler once the event was open
    bool was_heard = false;        // since maintain()
    bool is_counting = true;       // between the last two readings, or since
    std::uint64_t count_ns = 0;    // the thread's CPU time since the clock started
    std::uint64_t count_at_change_ns = 0;
    std::uint64_t count_at_check_ns = 0;  // by maintain()
    // How many of its periods in a row were replaced before they had raised a signal.
    std::uint32_t silent_periods = kMostSilentPeriods;
  };

  std::uint64_t random_period(std::uint64_t changes);
  bool has_room(const SignalState& state) const;
  bool is_short_of_room(std::uint32_t pid) const;
  std::optional<Clock> open_clock(const Target& target);
  static bool start(Clock& clock, int signal);
  static bool read_count(Clock& clock);
  static bool is_piling_up(Clock& clock);

  const std::int64_t period_ns_;
  std::minstd_rand random_;
  std::unordered_map<model::ThreadId, Clock> clocks_;
  std::int64_t varied_at_ns_ = 0;
  bool is_refused_ = false;
  // These two last until maintain().
  bool is_resting_ = false;
  std::set<std::uint32_t> without_room_;
  bool has_lacked_room_ = false;
};

}  // namespace sonde::record
