#pragma once

#include <signal.h>

#include <atomic>
#include <functional>
#include <initializer_list>
#include <thread>

#include "base/file.h"
#include "record/child.h"

namespace sonde::record {

// Takes the signals that would end sonde, so that they act on the program alone and the recording
// is completed. Make it before any thread.
class SignalRelay {
 public:
  // `was_broadcast` if the signal went to the whole process group, as those of a terminal do.
  using Listener = std::function<void(int signal, bool was_broadcast)>;

  // Takes `extra_signals` too, but for those that are 0.
  explicit SignalRelay(std::initializer_list<int> extra_signals);
  ~SignalRelay();

  const InheritedSignals& inherited() const { return inherited_; }

  // Calls the listener on another thread, for SIGCHLD too.
  void start(Listener listener);
  // Later signals are ignored.
  void stop();

 private:
  void start_witness();
  bool witness_got(int signal) const;

  sigset_t taken_{};
  InheritedSignals inherited_{};
  pid_t witness_ = -1;
  Descriptor witness_line_;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace sonde::record
