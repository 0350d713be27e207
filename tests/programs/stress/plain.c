// Control: one thread burns CPU and returns from main.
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
