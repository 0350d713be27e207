#include "record/signal_witness.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "record/clock.h"
#include "record/procfs.h"
#include "record/signal_set.h"

namespace sonde::record {
namespace {

// The SIGCONT by which sonde wakes the witness does not count.
bool take_signal(int signal, std::int64_t patience_ns) {
  const sigset_t asked = signal_set({signal});
  const timespec patience = to_timespec(patience_ns);
  siginfo_t info{};
  return TEMP_FAILURE_RETRY(sigtimedwait(&asked, &info, &patience)) == signal &&
         !(signal == SIGCONT && info.si_pid == getppid());
}

// Only a parent is told that a process continues, and the parent is stopped. So this polls.
void watch_stopped_process(pid_t process) {
  constexpr int kIntervalMs = 20;
  pollfd next_request = {STDIN_FILENO, POLLIN, 0};
  while (poll(&next_request, 1, kIntervalMs) == 0) {
    if (!is_stopped(process)) kill(getppid(), SIGCONT);
  }
}

}  // namespace

// Either a question about a signal, or a process to watch.
struct SignalWitness::Request {
  int signal = 0;
  bool keeps_signal = false;
  pid_t watched = 0;
  std::int64_t patience_ns = 0;
};

void SignalWitness::serve(int line) {
  prctl(PR_SET_NAME, "signal-witness");
  dup2(line, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  for (Request request; read(STDIN_FILENO, &request, sizeof request) == sizeof request;) {
    if (request.signal != 0) {
      const bool answer = request.keeps_signal ? is_pending(request.signal)
                                               : take_signal(request.signal, request.patience_ns);
      send(STDIN_FILENO, &answer, sizeof answer, MSG_NOSIGNAL);
    }
    if (request.watched != 0) watch_stopped_process(request.watched);
  }
  _exit(0);
}

bool is_stopped(pid_t process) {
  const std::string status = read_process_file(process, "status");
  const std::string_view state = status_field(status, "State:");
  return state.starts_with('T') || state.starts_with('t');
}

SignalWitness::SignalWitness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  line_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  pid_ = fork();
  if (pid_ == 0) serve(far_end.get());
}

SignalWitness::~SignalWitness() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool SignalWitness::ask(const Request& request) const {
  if (send(line_.get(), &request, sizeof request, MSG_NOSIGNAL) != sizeof request) return false;
  // After a SIGSTOP to the group, a SIGCONT to sonde alone leaves the witness stopped, or about to
  // stop.
  constexpr int kIntervalMs = 5;
  pollfd reply = {line_.get(), POLLIN, 0};
  while (TEMP_FAILURE_RETRY(poll(&reply, 1, kIntervalMs)) == 0) {
    if (is_stopped(pid_)) kill(pid_, SIGCONT);
  }
  bool answer = false;
  return read(line_.get(), &answer, sizeof answer) == sizeof answer && answer;
}

bool SignalWitness::got(int signal, std::int64_t patience_ns) const {
  return ask({.signal = signal, .patience_ns = patience_ns});
}

bool SignalWitness::holds(int signal) const {
  return ask({.signal = signal, .keeps_signal = true});
}

void SignalWitness::wake_us_with(pid_t process) const {
  const Request request = {.watched = process};
  send(line_.get(), &request, sizeof request, MSG_NOSIGNAL);
}

}  // namespace sonde::record
