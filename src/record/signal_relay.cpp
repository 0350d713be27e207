#include "record/signal_relay.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/durations.h"
#include "record/clock.h"
#include "record/job_control.h"
#include "record/signal_set.h"

namespace sonde::record {
namespace {

constexpr timespec kWithoutWaiting{};

// A true fault ends sonde whether its signal is blocked or not. But sonde handles SIGBUS, to
// survive a mapped file that shrinks.
sigset_t all_signals_but_sigbus() {
  sigset_t set;
  sigfillset(&set);
  sigdelset(&set, SIGBUS);
  return set;
}

// The signals that discard this one where it is pending, and that can be blocked.
std::vector<int> opposites_of(int signal) {
  std::vector<int> stops = {SIGTSTP, SIGTTIN, SIGTTOU};
  if (signal == SIGCONT) return stops;
  if (std::ranges::count(stops, signal) != 0) return {SIGCONT};
  return {};
}

InheritedSignals take_over_signals(const sigset_t& signals) {
  InheritedSignals inherited{};
  sigprocmask(SIG_BLOCK, &signals, &inherited.mask);
  inherited.ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
  return inherited;
}

}  // namespace

SignalRelay::SignalRelay(std::initializer_list<int> own_signals)
    : own_(signal_set(own_signals)),
      taken_(all_signals_but_sigbus()),
      inherited_(take_over_signals(taken_)) {}

// Takes all that are pending, so that a burst costs only one wait for the witness.
std::vector<siginfo_t> SignalRelay::wait_for_signals() const {
  constexpr std::size_t kMostAtOnce = 1024;
  std::vector<siginfo_t> signals;
  sigset_t wanted = taken_;
  while (signals.size() < kMostAtOnce) {
    siginfo_t info{};
    if (sigtimedwait(&wanted, &info, signals.empty() ? nullptr : &kWithoutWaiting) > 0) {
      signals.push_back(info);
      if (info.si_signo < SIGRTMIN) sigdelset(&wanted, info.si_signo);
      // They stay pending, where is_undone_by_broadcast() and follow_stop() look for them.
      for (const int opposite : opposites_of(info.si_signo)) sigdelset(&wanted, opposite);
    } else if (!signals.empty()) {
      break;
    }
  }
  return signals;
}

// stop() sends it. It comes after the program's end, and so after any signal that caused that.
// Without room in the queue of signals, it has no sender.
bool SignalRelay::is_call_to_stop(const siginfo_t& info) const {
  return is_stopping_ && info.si_signo == SIGCHLD && info.si_code <= SI_USER &&
         (info.si_pid == getpid() || info.si_pid == 0);
}

// A Ctrl-Z right after `fg` discards the witness's SIGCONT, which then looks as if it had come to
// sonde alone. Passed on, it would undo the later signal. The same goes for the other order.
bool SignalRelay::is_undone_by_broadcast(int signal) const {
  return std::ranges::any_of(opposites_of(signal), [this](int opposite) {
    return is_pending(opposite) && witness_.holds(opposite);
  });
}

bool SignalRelay::was_broadcast(const siginfo_t& info, std::int64_t patience_ns) const {
  const bool is_for_one = info.si_code < SI_USER ||
                          (info.si_signo == SIGCHLD && info.si_code > SI_USER) ||
                          is_call_to_stop(info);
  if (is_for_one) return false;
  if (!witness_.got(info.si_signo, patience_ns)) return is_undone_by_broadcast(info.si_signo);
  // A repeat that came meanwhile may have merged with the first in the witness. It would then look
  // as if it had come to sonde alone, so it merges here too. Real-time signals never merge.
  const sigset_t same = signal_set({info.si_signo});
  while (info.si_signo < SIGRTMIN && info.si_signo != SIGCHLD &&
         sigtimedwait(&same, nullptr, &kWithoutWaiting) > 0)
    witness_.got(info.si_signo, 0);
  return true;
}

void SignalRelay::relay_to(const Child& child, Listener listener) {
  thread_ = std::thread([this, &child, listener = std::move(listener)] {
    constexpr std::int64_t kPatience = 20 * kMillisecond;
    JobControl job(child, witness_);
    for (bool is_last = false; !is_last;) {
      const std::vector<siginfo_t> signals = wait_for_signals();
      is_last = std::ranges::any_of(signals, [this](auto& info) { return is_call_to_stop(info); });
      const std::int64_t deadline = monotonic_ns() + kPatience;
      for (const siginfo_t& info : signals) {
        const int signal = info.si_signo;
        const bool is_own = sigismember(&own_, signal);
        if ((is_own || signal == SIGCHLD) && !is_last) listener(signal);
        if (is_own) continue;
        const bool is_broadcast =
            was_broadcast(info, std::max<std::int64_t>(deadline - monotonic_ns(), 0));
        saw_ctrl_c_ |= signal == SIGINT && is_broadcast;
        job.pass_on(info, is_broadcast);
      }
      job.follow_stop();
    }
    saw_ctrl_c_ |= job.has_given_terminal();
  });
}

void SignalRelay::start(Listener listener) {
  thread_ = std::thread([this, listener = std::move(listener)] {
    sigset_t heard =
        signal_set({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD});
    sigorset(&heard, &heard, &own_);
    // The other signals act through this thread, since all other threads block them.
    pthread_sigmask(SIG_SETMASK, &heard, nullptr);
    for (siginfo_t info{}; !is_call_to_stop(info);) {
      if (sigwaitinfo(&heard, &info) > 0 && info.si_signo != SIGCHLD) listener(info.si_signo);
    }
  });
}

void SignalRelay::stop() {
  if (!thread_.joinable()) return;
  is_stopping_ = true;
  pthread_kill(thread_.native_handle(), SIGCHLD);
  thread_.join();
}

}  // namespace sonde::record
