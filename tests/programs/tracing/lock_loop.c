// Prints the nanoseconds that locking and unlocking a free mutex takes.
// usage: lock_loop [threaded]
#include <pthread.h>

#include "tracing.h"

enum { kTurns = 2000000, kRounds = 9 };

static void* nothing(void* unused) { return unused; }

int main(int argc, char** argv) {
  (void)argv;
  pthread_t thread;
  if (argc > 1) CHECK(!pthread_create(&thread, NULL, nothing, NULL) && !pthread_join(thread, NULL));
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  int64_t least = INT64_MAX;
  for (int round = 0; round < kRounds; round++) {
    const int64_t start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int turn = 0; turn < kTurns; turn++) {
      pthread_mutex_lock(&mutex);
      pthread_mutex_unlock(&mutex);
    }
    const int64_t took = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    if (took < least) least = took;
  }
  printf("%f\n", (double)least / kTurns);
  return 0;
}
