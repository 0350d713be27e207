#pragma once

#include <sched.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "symbolize/symbolizer.h"

namespace sonde::record {

// Reads debug data while the program still runs, so that the report can follow its exit at once.
// It also holds files open that the program deletes.
class ReadAhead {
 public:
  explicit ReadAhead(symbolize::Symbolizer& symbolizer) : symbolizer_(symbolizer) {}
  ~ReadAhead();

  void add(const model::Module& module);
  void run_on(const cpu_set_t& cpus);
  // Drops the work that has not begun.
  void cancel();

 private:
  void work();

  symbolize::Symbolizer& symbolizer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<model::Module> waiting_;
  bool is_cancelled_ = false;
  std::thread worker_;
};

}  // namespace sonde::record
