#include "record/signal_relay.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/durations.h"
#include "record/clock.h"

namespace sonde::record {
namespace {

// Nothing in a signal says whether it went to one process or to the group. A second process in the
// group, whose pid nobody knows, can tell: it answers whether it got the same one.
[[noreturn]] void serve_as_witness(int line) {
  prctl(PR_SET_NAME, "signal-witness");
  dup2(line, 0);
  closefrom(1);
  for (unsigned char signal = 0; read(0, &signal, 1) == 1;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal);
    const timespec patience = to_timespec(20 * kMillisecond);
    const bool got = sigtimedwait(&asked, nullptr, &patience) == signal;
    send(0, &got, 1, MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

SignalRelay::SignalRelay(std::initializer_list<int> extra_signals) {
  sigemptyset(&taken_);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD}) {
    sigaddset(&taken_, signal);
  }
  for (const int signal : extra_signals) {
    if (signal != 0) sigaddset(&taken_, signal);
  }
  sigset_t blocked = taken_;
  // With these blocked, a write that fails returns an error.
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &blocked, &inherited_.mask);
  inherited_.ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
  start_witness();
}

SignalRelay::~SignalRelay() {
  stop();
  if (witness_ <= 0) return;
  kill(witness_, SIGKILL);
  waitpid(witness_, nullptr, 0);
}

void SignalRelay::start_witness() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return;
  witness_line_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  witness_ = fork();
  if (witness_ == 0) serve_as_witness(far_end.get());
}

bool SignalRelay::witness_got(int signal) const {
  const auto question = static_cast<unsigned char>(signal);
  bool got = false;
  return send(witness_line_.get(), &question, 1, MSG_NOSIGNAL) == 1 &&
         read(witness_line_.get(), &got, 1) == 1 && got;
}

void SignalRelay::start(Listener listener) {
  thread_ = std::thread([this, listener = std::move(listener)] {
    for (int signal = 0; sigwait(&taken_, &signal) == 0 && !is_stopping_;) {
      listener(signal, signal != SIGCHLD && witness_got(signal));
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
