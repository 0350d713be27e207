#pragma once

#include <sched.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "symbolize/symbolizer.h"

namespace sonde::record {

// Reads debug data while the program still runs, so that the report can follow its exit at once.
// It also holds files open that the program deletes.
class ReadAhead {
 public:
  explicit ReadAhead(symbolize::Symbolizer& symbolizer) : symbolizer_(symbolizer) {}
  ~ReadAhead();

  void add(const model::Module& module) { enqueue({module}); }
  // Looks up the locations that are new since the last call.
  void add_locations(const model::Profile& profile);
  void run_on(const cpu_set_t& cpus);
  // Drops the work that has not begun.
  void cancel();

 private:
  struct Job {
    model::Module module;
    std::vector<std::uint64_t> addresses;  // none for the module as a whole
  };

  void enqueue(Job job);
  void work();

  symbolize::Symbolizer& symbolizer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> waiting_;
  std::size_t locations_added_ = 0;
  bool is_cancelled_ = false;
  std::thread worker_;
};

}  // namespace sonde::record
