// Burns CPU, then kills itself with SIGKILL.
// exit: 137
// expect: main;outer;leaf
#include "stress.h"

FRAME void leaf(void) { burn_us(600000); }
FRAME void outer(void) {
  leaf();
  NO_TAIL();
}

int main(void) {
  outer();
  DONE();
  kill(getpid(), SIGKILL);
  return 1;
}
