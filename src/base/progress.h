#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string>
#include <thread>

namespace sonde {

// A line on stderr for work that takes long. It appears only on a terminal, only after half a
// second, and is erased at the end.
class Progress {
 public:
  Progress(std::string activity, std::size_t steps);
  ~Progress();

  // Any thread may call this.
  void advance(std::size_t steps = 1) { done_ += steps; }

 private:
  void draw_until_finished();

  const std::string activity_;
  const std::size_t steps_;
  std::atomic<std::size_t> done_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool finished_ = false;
  std::thread painter_;
};

}  // namespace sonde
