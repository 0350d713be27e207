// Burns its CPU at the bottom of a recursion 5,000 frames deep.
// expect: main;outer;recurse;leaf
#include "stress.h"

FRAME void leaf(void) { burn_us(600000); }
FRAME int recurse(int depth) {
  volatile int mine = depth;
  int below = 0;
  if (depth > 1)
    below = recurse(depth - 1);
  else
    leaf();
  CHECK(mine == depth);
  return below + 1;
}
FRAME void outer(void) { CHECK(recurse(5000) == 5000); }

int main(void) {
  outer();
  DONE();
  return 0;
}
