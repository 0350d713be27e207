// Works in a signal handler above thousands of pages of stack, which take long to walk from there.
// expect: main;descend;on_signal;leaf
#include "stress.h"

FRAME void leaf(void) { burn_us(300000); }
FRAME void on_signal(int signal) {
  leaf();
  NO_TAIL();
}

FRAME int descend(int depth) {
  volatile char frame[4096];
  frame[0] = 1;
  return (depth == 0 ? raise(SIGUSR1) : descend(depth - 1)) + frame[0];
}

int main(void) {
  static char stack[65536];
  CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
  descend(1800);
  DONE();
  return 0;
}
