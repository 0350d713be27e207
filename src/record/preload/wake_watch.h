#pragma once

#include <cstdint>

namespace sonde::record {

// Tells whether the recorder's timer takes a CPU from a thread at once, and so at a random point.
//
// A wake-up may instead wait for the end of the thread's time slice. The scheduler notices that end
// in some system calls, as when the thread reads its CPU clock. Such waits are spread evenly, so
// the number of short ones shows how many of the very shortest were of that kind too.
class WakeWatch {
 public:
  // Both are for the thread that sleeps in between.
  void before_sleep();
  bool was_woken_at_once();

 private:
  bool has_asked_for_short_slices_ = false;
  std::int64_t waited_ns_ = 0;
  // Counts of recent wake-ups.
  double at_once_ = 0;
  double soon_ = 1;
};

}  // namespace sonde::record
