// Has threads work and then wait, and prints its peak of resident memory in KiB.
// usage: resident THREADS
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_barrier_t all_worked;

static void* work(void* unused) {
  struct timespec spent = {0};
  while (spent.tv_nsec < 10000000) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
  pthread_barrier_wait(&all_worked);
  pause();
  return unused;
}

int main(int argc, char** argv) {
  const long threads = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  pthread_barrier_init(&all_worked, NULL, threads + 1);
  for (long i = 0; i < threads; i++) pthread_create(&(pthread_t){0}, NULL, work, NULL);
  pthread_barrier_wait(&all_worked);

  char line[256];
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) {
    if (strncmp(line, "VmHWM:", 6) == 0) printf("%ld\n", strtol(line + 6, NULL, 10));
  }
  return 0;
}
