// Ends with _exit, so no atexit handler or destructor runs.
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
  _exit(0);
}
