// Waits through MinGW's pthreads, as std::mutex and std::condition_variable do. It prints how long
// each wait took.

#include <pthread.h>
#include <stdio.h>
#include <windows.h>

#define FRAME __attribute__((noinline))

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static volatile int stage;

static double now_ns(void) {
  LARGE_INTEGER count;
  LARGE_INTEGER rate;
  QueryPerformanceCounter(&count);
  QueryPerformanceFrequency(&rate);
  return 1e9 * (double)count.QuadPart / (double)rate.QuadPart;
}

static void* hold(void* unused) {
  pthread_mutex_lock(&held);
  stage = 1;
  Sleep(400);
  pthread_mutex_unlock(&held);
  Sleep(400);
  pthread_mutex_lock(&guard);
  stage = 2;
  pthread_mutex_unlock(&guard);
  pthread_cond_signal(&changed);
  return unused;
}

FRAME void on_mutex(void) {
  const double start = now_ns();
  pthread_mutex_lock(&held);
  printf("on_mutex %.0f\n", now_ns() - start);
}

FRAME void on_condition(void) {
  const double start = now_ns();
  pthread_mutex_lock(&guard);
  while (stage != 2) pthread_cond_wait(&changed, &guard);
  pthread_mutex_unlock(&guard);
  printf("on_condition %.0f\n", now_ns() - start);
  (void)fflush(stdout);
}

int main(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, hold, NULL) != 0) return 1;
  while (stage == 0) Sleep(1);
  on_mutex();
  on_condition();
  return pthread_join(thread, NULL);
}
