#pragma once

#include <linux/futex.h>

#include <atomic>
#include <cstdint>

#include "collector/kernel.h"

namespace sonde::collector {

// A signal handler may take it only if every holder blocks signals. Waiters sleep until they are
// woken: a holder may lose its CPU, and thousands that poll would keep it from getting one back.
class FutexLock {
  enum State : std::uint32_t { kFree, kHeld, kAwaited };

 public:
  class Held {
   public:
    explicit Held(FutexLock& lock) : state_(lock.state_) {
      State expected = kFree;
      if (state_.compare_exchange_strong(expected, kHeld)) return;
      while (state_.exchange(kAwaited) != kFree) kernel(SYS_futex, &state_, FUTEX_WAIT, kAwaited);
    }
    Held(const Held&) = delete;
    ~Held() {
      if (state_.exchange(kFree) == kAwaited) kernel(SYS_futex, &state_, FUTEX_WAKE, 1);
    }

   private:
    std::atomic<State>& state_;
  };

  // Its holder may be a thread that the fork left behind.
  void reset_after_fork() { state_ = kFree; }

 private:
  std::atomic<State> state_ = kFree;
};

}  // namespace sonde::collector
