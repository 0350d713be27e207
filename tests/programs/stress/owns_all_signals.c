// Catches, blocks, awaits and resets every signal, and expects none.
// expect: main;caught;leaf
// expect: main;blocked;leaf
// expect: main;reset;leaf
#include "stress.h"

#include <sys/signalfd.h>
#include <sys/syscall.h>

static void unexpected(int signal) { CHECK(!"a signal came"); }

FRAME void leaf(void) { burn_us(120000); }

FRAME void caught(void) {
  for (int number = 1; number < NSIG; number++) signal(number, unexpected);
  leaf();
  NO_TAIL();
}

FRAME void blocked(void) {
  sigset_t all, pending;
  memset(&all, 0xff, sizeof all);
  CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
  int fd = signalfd(-1, &all, SFD_NONBLOCK);
  leaf();
  struct signalfd_siginfo info;
  CHECK(read(fd, &info, sizeof info) == -1 && errno == EAGAIN);
  CHECK(sigtimedwait(&all, NULL, &(struct timespec){0, 1000000}) == -1 && errno == EAGAIN);
  sigemptyset(&pending);
  CHECK(sigpending(&pending) == 0 && sigisemptyset(&pending));
  CHECK(sigprocmask(SIG_UNBLOCK, &all, NULL) == 0);
}

FRAME void reset(void) {
  static const unsigned long by_default[8];
  for (int number = 1; number < NSIG; number++)
    syscall(SYS_rt_sigaction, number, by_default, NULL, 8);
  leaf();
  NO_TAIL();
}

int main(void) {
  caught();
  blocked();
  reset();
  DONE();
  return 0;
}
