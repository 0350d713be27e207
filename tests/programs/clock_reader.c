// clock_reader STEPS: works for a second and a half, and reads its CPU clock after every STEPS.
#include <stdlib.h>
#include <time.h>

#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))

FRAME void count_to(long steps) {
  for (volatile long i = 0; i < steps; i++) continue;
}

FRAME void work(long steps) { count_to(steps); }

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const long steps = strtol(argv[1], NULL, 10);
  while (clock() < 3 * CLOCKS_PER_SEC / 2) work(steps);
  return 0;
}
