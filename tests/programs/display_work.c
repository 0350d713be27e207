// Computes, allocates, waits and does I/O in known amounts, for the tests of `display text`.
// Usage: display_work MILLISECONDS [fork]

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

static volatile long sink;
static void* volatile block;
static volatile int is_joining;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static long cpu_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

KEPT void hot(long milliseconds) {
  const long end = cpu_milliseconds() + milliseconds;
  while (cpu_milliseconds() < end) {
    for (long step = 0; step < 4000000; step++) sink += step;
  }
}

KEPT void warm(long milliseconds) {
  hot(milliseconds);
  sink++;
}

KEPT void descend(int depth, long milliseconds) {
  if (depth > 0) {
    descend(depth - 1, milliseconds);
  } else {
    warm(milliseconds);
  }
  sink++;
}

KEPT void leak(int count) {
  for (int index = 0; index < count; index++) block = malloc(100 + 700 * index);
}

KEPT void churn(int count) {
  for (int index = 0; index < count; index++) {
    block = malloc(24);
    free(block);
  }
}

KEPT void never_called(void) { sink = 0; }

KEPT void move_bytes(void) {
  static char bytes[50000];
  int file = open("out.dat", O_CREAT | O_RDWR | O_TRUNC, 0644);
  sink += write(file, bytes, 10);
  sink += write(file, bytes, sizeof bytes);
  close(file);
  file = open("out.dat", O_RDONLY);
  sink += read(file, bytes, 5000);
  sink += read(file, bytes, 30);
  sink += write(file, bytes, 1);
  close(file);
  sink += open("missing.dat", O_RDONLY);
}

KEPT void* worker(void* unused) {
  // The main thread then waits for all of both naps, however late it runs.
  while (!is_joining) usleep(1000);
  pthread_mutex_lock(&mutex);
  leak(2);
  usleep(30000);
  pthread_mutex_unlock(&mutex);
  sink++;
  return unused;
}

int main(int count, char** arguments) {
  const long milliseconds = atol(arguments[1]);
  hot(milliseconds);
  descend(3, milliseconds);
  leak(5);
  churn(1000);
  move_bytes();

  pthread_t threads[2];
  for (int index = 0; index < 2; index++) pthread_create(&threads[index], NULL, worker, NULL);
  is_joining = 1;
  for (int index = 0; index < 2; index++) pthread_join(threads[index], NULL);
  if (count > 2 && fork() == 0) warm(milliseconds);
  wait(NULL);
  return 0;
}
