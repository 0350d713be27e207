#pragma once

#include <time.h>

static __attribute__((noipa)) double cpu_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

// Uses this much of the thread's CPU time, in code that is inlined in the caller.
static inline __attribute__((always_inline)) void spin(double milliseconds) {
  const double end = cpu_milliseconds() + milliseconds;
  do {
    for (int step = 0; step < 500000; step++) __asm__ volatile("" : "+r"(step));  // the hot loop
  } while (cpu_milliseconds() < end);
}
