#pragma once

#include <atomic>

#include "collector/kernel.h"

namespace sonde::collector {

// For a few instructions. A signal handler may take it only if every holder blocks signals.
class SpinLock {
 public:
  class Held {
   public:
    explicit Held(SpinLock& lock) : lock_(lock) {
      // A sleep, since yielding would starve a holder of lower priority.
      const timespec pause = {.tv_nsec = 1000};
      while (lock_.is_held_.exchange(true)) kernel(SYS_nanosleep, &pause, nullptr);
    }
    Held(const Held&) = delete;
    ~Held() { lock_.is_held_ = false; }

   private:
    SpinLock& lock_;
  };

  // Its holder may be a thread that the fork left behind.
  void reset_after_fork() { is_held_ = false; }

 private:
  std::atomic<bool> is_held_ = false;
};

}  // namespace sonde::collector
