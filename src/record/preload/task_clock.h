#pragma once

#include <cstdint>
#include <random>
#include <unordered_map>

#include "base/file.h"
#include "model/run.h"

namespace sonde::record {

// The perf events that signal the program's threads once a period of user time. The recorder holds
// them, so the program has no descriptor of ours, and they stop when the recorder does.
class TaskClocks {
 public:
  explicit TaskClocks(std::int64_t period_ns);

  // Does nothing if the thread has one already or cannot have one: its CPU timer then samples it.
  void attach(model::ThreadId thread, std::uint32_t pid, std::uint32_t tid, bool is_emulated);
  void detach(model::ThreadId thread) { clocks_.erase(thread); }
  void detach_all() { clocks_.clear(); }

  // Returns the period that the signal stands for.
  std::int64_t count_signal(model::ThreadId thread);
  // Call this a few times a second.
  void maintain();

  // Whether the system forbids perf events to this user.
  bool is_refused() const { return is_refused_; }

 private:
  struct Clock {
    Descriptor event;
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    int signal = 0;
    std::uint64_t period_ns = 0;
    std::uint32_t signals = 0;  // since its period was set
    bool was_heard = false;     // since maintain()
    std::uint64_t count_ns = 0;
  };

  std::uint64_t random_period();
  bool can_queue_signals(std::uint32_t pid) const;
  static bool is_piling_up(Clock& clock);

  const std::int64_t period_ns_;
  std::minstd_rand random_;
  std::unordered_map<model::ThreadId, Clock> clocks_;
  bool is_refused_ = false;
};

}  // namespace sonde::record
