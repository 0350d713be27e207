#pragma once

#include "collector/kernel.h"

namespace sonde::collector {

// False after about half a second, since what it waits for may be the very code that a signal
// handler has interrupted.
template <typename Condition>
bool wait_briefly_until(Condition condition) {
  constexpr int kMaxAttempts = 2500;
  const timespec pause = {.tv_nsec = 200'000};
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    if (condition()) return true;
    kernel(SYS_nanosleep, &pause, nullptr);
  }
  return false;
}

}  // namespace sonde::collector
