#pragma once

#include <sched.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "record/clock.h"
#include "symbolize/symbolizer.h"

namespace sonde::record {

// Reads debug data while the program still runs, so that the report can follow its exit at once.
// It also holds files open that the program deletes. What it reads stays in memory for the whole
// run. So once a run is long enough for some milliseconds not to matter, it leaves small work to
// the end.
class ReadAhead {
 public:
  explicit ReadAhead(symbolize::Symbolizer& symbolizer) : symbolizer_(symbolizer) {}
  ~ReadAhead();

  void add(const model::Module& module);
  // Looks up the locations that are new since the last call.
  void add_locations(const model::Profile& profile);
  void run_on(const cpu_set_t& cpus);
  // Drops the work that has not begun.
  void cancel();

 private:
  struct Job {
    model::Module module;
    std::vector<std::uint64_t> addresses;  // none for the module as a whole
    bool only_opens = false;
  };

  bool is_run_long() const;
  void enqueue(Job job);
  void work();

  symbolize::Symbolizer& symbolizer_;
  const std::int64_t start_ns_ = monotonic_ns();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> waiting_;
  std::size_t locations_added_ = 0;
  bool is_cancelled_ = false;
  std::thread worker_;
};

}  // namespace sonde::record
