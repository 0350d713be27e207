#pragma once

#include <signal.h>

#include "record/signal_set.h"

namespace sonde::record {

// Ends or stops sonde by this signal, even if it is blocked or ignored. After a stop, it returns
// when sonde is continued.
inline void take_default_action(int number) {
  const sigset_t only = signal_set({number});
  sigset_t former;
  signal(number, SIG_DFL);
  raise(number);
  pthread_sigmask(SIG_UNBLOCK, &only, &former);
  pthread_sigmask(SIG_SETMASK, &former, nullptr);
}

}  // namespace sonde::record
