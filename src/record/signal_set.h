#pragma once

#include <signal.h>

#include <initializer_list>

namespace sonde::record {

// Signals that are 0 do not count.
inline sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) {
    if (signal != 0) sigaddset(&set, signal);
  }
  return set;
}

// Whether a blocked signal waits for the calling thread or its process.
inline bool is_pending(int signal) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

}  // namespace sonde::record
