#pragma once

#include <sys/types.h>

#include <cstdint>

#include "base/file.h"

namespace sonde::record {

// A second process in sonde's process group, whose pid nobody knows. It does two things that sonde
// cannot do for itself. Make it before any thread, with the signals blocked that it is asked about.
class SignalWitness {
 public:
  SignalWitness();
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  pid_t pid() const { return pid_; }

  // Nothing in a signal says whether it went to one process or to the group. This tells whether the
  // witness got one too, and uses that one up. A sender that signals each process in turn may take
  // a moment to reach it.
  bool got(int signal, std::int64_t patience_ns) const;
  // The same, but it neither waits nor uses the signal up.
  bool holds(int signal) const;

  // From now on, the witness sends sonde a SIGCONT if this process is not stopped. Any later call
  // ends that, and one with 0 does nothing else.
  void wake_us_with(pid_t process) const;

 private:
  struct Request;

  [[noreturn]] static void serve(int line);
  bool ask(const Request& request) const;

  pid_t pid_ = -1;
  Descriptor line_;
};

// Whether a process is stopped by a signal or in a debugger.
bool is_stopped(pid_t process);

}  // namespace sonde::record
