/* For -pg: prints the CPU nanoseconds that one call of an empty function takes.
 * Usage: many_calls one|many|indirect
 */
#include <stdio.h>
#include <string.h>
#include <time.h>

#define KEEP __attribute__((noipa))
#define TIMES10(code) code code code code code code code code code code
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7)
#define DEFINE(n) \
  KEEP static void leaf##n(void) { __asm__ volatile(""); }
#define NAME(n) leaf##n,

enum { kRounds = 30000, kCallsInRound = 1000 };

EACH(DEFINE)
static void (*const kLeaves[])(void) = {EACH(NAME)};

KEEP static void from_one_site(void) {
  for (int i = 0; i < kCallsInRound; ++i) leaf0();
}

// NOLINTNEXTLINE(readability-function-size): each call is a site of its own
KEEP static void from_many_sites(void) { TIMES10(TIMES10(TIMES10(leaf0();))) }

KEEP static void through_a_pointer(void) {
  for (int i = 0; i < kCallsInRound; ++i) kLeaves[i % 8]();
}

static double cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main(int count, char** words) {
  if (count != 2) return 2;
  void (*round)(void) = through_a_pointer;
  if (!strcmp(words[1], "one")) round = from_one_site;
  if (!strcmp(words[1], "many")) round = from_many_sites;
  const double start = cpu_ns();
  for (int i = 0; i < kRounds; ++i) round();
  printf("%f\n", (cpu_ns() - start) / kRounds / kCallsInRound);
  return 0;
}
