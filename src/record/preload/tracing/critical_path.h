#pragma once

#include <optional>
#include <random>
#include <unordered_map>

#include "ingest/intake.h"
#include "record/preload/tracing/path_history.h"
#include "record/preload/tracing/traced_event.h"

namespace sonde::record {

// Names something that one thread does and another may wait for.
using WakeKey = std::uint64_t;

// Finds the chain of work and waits that decided when the run ended. Following it back from the end
// would need every wait of the run. So each thread carries the path that has led to its present,
// and a thread that is woken takes over the path of its waker.
class CriticalPath : ingest::TaskListener {
 public:
  CriticalPath(ingest::Intake& intake, std::int64_t period_ns);

  // The thread goes on from the first of these keys that has a wake.
  void begin_thread(const TracedEvent& event, std::initializer_list<WakeKey> origins,
                    bool begins_program);
  void note_sample(const TracedEvent& event);
  void note_wake(WakeKey key, const TracedEvent& event);
  // The path that is written leads here.
  void note_end_of_command(const TracedEvent& event);

  void begin_wait(const model::Sample& wait);
  // When another thread last gave this wake.
  std::optional<std::int64_t> time_of_wake(WakeKey key, model::ThreadId waiter) const;
  // `wait` has the time of its end, and as its value how long the thread did not run.
  void end_wait(const model::Sample& wait, bool has_unknown_waker);
  // The same for one that was ended by a wake. It may also follow end_wait(), and correct that.
  // The waker of a lock gives no work, but only stands in the way.
  void end_wait_by(WakeKey key, const model::Sample& wait, bool is_lock = false);

  void tidy(std::int64_t time_ns);
  // Writes the path up to this time, and starts afresh there.
  void write(std::int64_t time_ns);

 private:
  // Brief stretches make no step each. Their time is carried to the next step of their kind.
  struct Path {
    PathHistory history;
    std::int64_t until_ns = 0;
    std::int64_t carried_running_ns = 0;
    std::int64_t carried_waiting_ns = 0;
    std::int64_t waited_ns = 0;  // in all
  };

  struct Runner {
    Path path;
    model::ThreadId thread;
    std::optional<model::Sample> open_wait;
    std::int64_t woken_ns = 0;          // when it last took over another path
    std::int64_t earlier_waits_ns = 0;  // on its path, when its latest wait began
    bool stops_others = false;  // of a wake: whatever the wait, the thread only stood in its way
  };

  Runner& runner_of(model::ThreadId thread, std::int64_t time_ns);
  void forget_thread(model::ThreadId thread) override;
  PathStep marker_step(model::Marker marker, model::ThreadId thread);
  static void pay(Path& path, std::int64_t& carried_ns, PathStep step);
  static void add_delay(Path& path, const Path& waker);
  void run_until(Runner& runner, std::int64_t time_ns);
  void wait_until_end(Runner& runner, const model::Sample& wait, bool has_unknown_waker);
  void write_step(const PathStep& step, std::int64_t longest_row_ns);

  ingest::Intake& intake_;
  model::SampleTable& table_;
  const std::int64_t period_ns_;
  std::unordered_map<model::ThreadId, Runner> runners_;
  std::unordered_map<WakeKey, Runner> wakes_;
  model::ThreadId last_active_;
  std::optional<Runner> ended_;  // the last active thread, once it is forgotten
  std::optional<Runner> command_end_;
  std::int64_t start_ns_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace sonde::record
