// Spends nearly all its CPU in the vDSO's clock_gettime.
// expect: main;outer;clock_loop
#include "stress.h"

FRAME void clock_loop(void) {
  int64_t last = 0;
  for (int64_t end = cpu_us() + 600000; cpu_us() < end;)
    for (int i = 0; i < 10000; i++) {
      int64_t now = now_us(CLOCK_MONOTONIC);
      CHECK(now >= last);
      last = now;
    }
}
FRAME void outer(void) {
  clock_loop();
  NO_TAIL();
}

int main(void) {
  outer();
  DONE();
  return 0;
}
