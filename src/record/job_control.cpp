#include "record/job_control.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "record/default_action.h"
#include "record/signal_set.h"

namespace sonde::record {
namespace {

bool is_sent_by(const siginfo_t& info, pid_t process) {
  return info.si_code <= SI_USER && info.si_pid == process;
}

// What is queued keeps its value and its sender. The kernel lets nobody forge the sender of others.
void send_like(const siginfo_t& info, pid_t process) {
  if (info.si_code == SI_QUEUE) {
    syscall(SYS_rt_sigqueueinfo, process, info.si_signo, &info);
  } else {
    kill(process, info.si_signo);
  }
}

// The kernel speaks of sonde's own children and limits, and sonde's failed writes raise SIGPIPE.
bool is_about_recorder(const siginfo_t& info) {
  const bool is_from_kernel = info.si_code > SI_USER;
  return is_sent_by(info, getpid()) ||
         (is_from_kernel && (info.si_signo == SIGCHLD || info.si_signo == SIGXCPU));
}

}  // namespace

// Alone, the program would lead the job's process group, so its setpgid(0, 0) would change nothing.
// Here it has made a second group, which the shell does not know of. `timeout` does that.
bool JobControl::has_split_job() const {
  return getpgrp() == getpid() && getpgid(child_.pid()) == child_.pid();
}

void JobControl::pass_on(const siginfo_t& info, bool was_broadcast) const {
  if (is_about_recorder(info) || is_sent_by(info, witness_.pid())) return;
  const pid_t program = child_.pid();
  if (is_sent_by(info, program)) {
    // It means its parent, as an X server does when it is ready. The first process has none.
    if (!was_broadcast && getppid() > 0) send_like(info, getppid());
  } else if (was_broadcast && has_split_job()) {
    killpg(program, info.si_signo);
  } else if (!was_broadcast || getpgid(program) != getpgrp()) {
    send_like(info, program);
  }
}

bool JobControl::give_terminal() {
  const Descriptor terminal(open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!has_split_job() || tcgetpgrp(terminal.get()) != getpgrp() ||
      tcsetpgrp(terminal.get(), child_.pid()) != 0)
    return false;
  has_given_terminal_ = true;
  killpg(child_.pid(), SIGCONT);
  return true;
}

void JobControl::follow_stop() {
  const int signal = child_.stop_signal();
  if (signal == 0 || ((signal == SIGTTIN || signal == SIGTTOU) && give_terminal())) return;
  witness_.wake_us_with(child_.pid());
  // A stop would discard the SIGCONT that the program has yet to get.
  if (!is_pending(SIGCONT)) take_default_action(signal);
  witness_.wake_us_with(0);
}

}  // namespace sonde::record
