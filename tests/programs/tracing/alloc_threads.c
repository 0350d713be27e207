// The allocations of alloc_storm.c, shared among threads.
// usage: alloc_threads ALLOCATIONS THREADS
#include <pthread.h>

#include "tracing.h"

enum { kLevels = 8, kLive = 1024, kMaxThreads = 64 };

static __thread void* live[kLive];
static unsigned long turns;

FRAME void churn(unsigned long turn) {
  free(live[turn % kLive]);
  live[turn % kLive] = malloc(16 + turn % 13 * 24);
}

FRAME void branch(int level, unsigned long turn);
FRAME void left(int level, unsigned long turn) { branch(level + 1, turn); }
FRAME void right(int level, unsigned long turn) { branch(level + 1, turn); }

FRAME void branch(int level, unsigned long turn) {
  if (level == kLevels) {
    churn(turn);
  } else {
    (turn >> level & 1 ? left : right)(level, turn);
  }
}

static void* work(void* unused) {
  for (unsigned long turn = 0; turn < turns; turn++) branch(0, turn);
  for (int i = 0; i < kLive; i++) free(live[i]);
  return unused;
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  const unsigned long count = strtoul(argv[2], NULL, 10);
  CHECK(count > 0 && count <= kMaxThreads);
  turns = strtoul(argv[1], NULL, 10) / count;
  pthread_t threads[kMaxThreads];
  for (unsigned long i = 0; i < count; i++) CHECK(!pthread_create(&threads[i], NULL, work, NULL));
  for (unsigned long i = 0; i < count; i++) pthread_join(threads[i], NULL);
  return 0;
}
