// A busy thread, and one that wakes by a timer and holds the busy one's lock for a moment. It
// prints how long the busy one waited.

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "timing.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

NOINLINE void tidy(void) { burn_ms(30); }
NOINLINE void work(void) { burn_ms(2); }

NOINLINE void* keep_house(void* unused) {
  while (usleep(150000) == 0) {
    pthread_mutex_lock(&mutex);
    tidy();
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, keep_house, NULL) != 0) return 1;
  long long waited_ns = 0;
  for (int round = 0; round < 400; round++) {
    work();
    const long long start = now_ns();
    pthread_mutex_lock(&mutex);
    waited_ns += now_ns() - start;
    pthread_mutex_unlock(&mutex);
  }
  printf("%lld\n", waited_ns);
  return 0;
}
