// Runs threads one after another. They differ in which traced calls they make, and in how many.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "../spin.h"

enum { kThreads = 60 };

static void* volatile kept;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int file;

static void* work(void* argument) {
  static const char bytes[kThreads];
  const long number = (long)argument;
  free(kept);
  kept = number % 2 == 0 ? malloc(number) : NULL;
  for (long turn = 0; number % 3 == 0 && turn < number; turn++) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
  }
  if (number % 5 == 0 && write(file, bytes, number) != number) abort();
  return NULL;
}

int main(void) {
  file = open("/dev/null", O_WRONLY);
  for (long number = 1; number <= kThreads; number++) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, (void*)number);
    pthread_join(thread, NULL);
  }
  spin(150);
  return 0;
}
