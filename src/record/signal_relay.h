#pragma once

#include <signal.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <thread>
#include <vector>

#include "record/child.h"
#include "record/signal_witness.h"

namespace sonde::record {

// Takes the signals that would end or stop sonde, so that they act on the program alone and the
// recording is completed. Make it before any thread.
class SignalRelay {
 public:
  // It is called on another thread.
  using Listener = std::function<void(int signal)>;

  // `own_signals` are meant for sonde and not for the program. Those that are 0 do not count.
  explicit SignalRelay(std::initializer_list<int> own_signals);
  ~SignalRelay() { stop(); }

  const InheritedSignals& inherited() const { return inherited_; }

  // Stands in for the child. The listener gets sonde's own signals, and SIGCHLD.
  void relay_to(const Child& child, Listener listener);
  // For when there is no child. The listener gets sonde's own signals, and those that ask a process
  // to end. The others have their usual effect.
  void start(Listener listener);
  // Later signals are ignored.
  void stop();

  // For after stop(): whether a SIGINT has come, or may have come, from the terminal.
  bool saw_ctrl_c() const { return saw_ctrl_c_; }

 private:
  std::vector<siginfo_t> wait_for_signals() const;
  bool is_call_to_stop(const siginfo_t& info) const;
  bool is_undone_by_broadcast(int signal) const;
  bool was_broadcast(const siginfo_t& info, std::int64_t patience_ns) const;

  sigset_t own_{};
  sigset_t taken_{};
  InheritedSignals inherited_;
  SignalWitness witness_;
  bool saw_ctrl_c_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace sonde::record
