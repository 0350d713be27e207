// Statically linked, so LD_PRELOAD has no effect.
// build: -static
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
  return 0;
}
