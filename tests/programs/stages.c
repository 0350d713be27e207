// Spends set amounts of CPU time, by each thread's own clock, so that a profile's truth is known on
// any machine. First the main thread runs early(), then two named threads run work(), and then a
// child process runs late().
// usage: stages [PERCENT]    how long medium() takes; 100 by default
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#define FRAME __attribute__((noipa))

static int percent = 100;

FRAME void early(void) { spin(100); }
FRAME void late(void) { spin(100); }
FRAME void small(void) { spin(50); }
FRAME void medium(void) { spin(3.0 * percent); }

FRAME void both(void) {
  spin(90);  // the longer call
  spin(30);  // the shorter call
}

FRAME void recurse(int depth) {
  if (depth > 0) {
    recurse(depth - 1);
  } else {
    small();
  }
  __asm__ volatile("");  // keeps the recursion from becoming a loop
}

FRAME void* work(void* name) {
  pthread_setname_np(pthread_self(), name);
  medium();
  recurse(10);
  return NULL;
}

int main(int argc, char** argv) {
  if (argc > 1) percent = (int)strtol(argv[1], NULL, 10);
  early();
  pthread_t left, right;
  pthread_create(&left, NULL, work, "left");
  pthread_create(&right, NULL, work, "right");
  pthread_join(left, NULL);
  pthread_join(right, NULL);
  both();
  if (fork() == 0) {
    late();
    return 0;
  }
  return wait(NULL) < 0;
}
