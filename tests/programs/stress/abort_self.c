// Burns CPU, then calls abort.
// exit: 134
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
  abort();
}
