// Runs its own 20 ms ITIMER_PROF and SIGPROF handler, and counts the ticks.
// expect: main;outer;leaf
#include "stress.h"

#include <sys/time.h>

static volatile sig_atomic_t ticks;
static void on_tick(int sig) { ticks += sig == SIGPROF; }

FRAME void leaf(void) { burn_us(600000); }
FRAME void outer(void) {
  leaf();
  NO_TAIL();
}

int main(void) {
  struct sigaction sa = {.sa_handler = on_tick, .sa_flags = SA_RESTART}, seen;
  struct itimerval on = {{0, 20000}, {0, 20000}}, off = {{0, 0}, {0, 0}}, timer;
  CHECK(sigaction(SIGPROF, &sa, NULL) == 0);
  CHECK(setitimer(ITIMER_PROF, &on, NULL) == 0);
  outer();
  CHECK(sigaction(SIGPROF, NULL, &seen) == 0 && seen.sa_handler == on_tick);
  CHECK(setitimer(ITIMER_PROF, &off, &timer) == 0 && timer.it_interval.tv_usec == 20000);
  printf("%d ticks\n", (int)ticks);
  fflush(stdout);
  CHECK(ticks >= 15 && ticks <= 45);  // nominally 30; tick accounting is noisy under load
  DONE();
  return 0;
}
