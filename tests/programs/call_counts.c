/* For -pg: makes known numbers of calls in awkward places, and checks that arguments arrive.
 *
 * Usage: call_counts return|_exit|kill|exec [PLUGIN PLUGIN]
 * With -DPLUGIN=NAME it is instead a library whose function `run` calls NAME.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

#ifdef PLUGIN

KEEP static void PLUGIN(void) { __asm__ volatile(""); }

void run(void) {
  for (int i = 0; i < 10; ++i) PLUGIN();
}

#else

enum { kThreads = 4, kCalls = 3000000 };

KEEP static void leaf(void) { __asm__ volatile(""); }

KEEP static void* work(void* unused) {
  for (int i = 0; i < kCalls; ++i) leaf();
  return unused;
}

/* So many call sites that the table of them must grow. */
#define TIMES10(code) code code code code code code code code code code
// NOLINTNEXTLINE(readability-function-size): each call is a site of its own
KEEP static void many_sites(void) { TIMES10(TIMES10(TIMES10(leaf();))) }

static unsigned alarms;

KEEP static void on_alarm(int signal) {
  many_sites();
  __atomic_add_fetch(&alarms, signal == SIGALRM, __ATOMIC_RELAXED);
}

#ifdef __x86_64__
#define OTHER_CONVENTION __attribute__((ms_abi))
#else
#define OTHER_CONVENTION __attribute__((regparm(3)))
#endif

KEEP OTHER_CONVENTION static double other(long a, long b, long c, double d) {
  return (double)(a + 10 * b + 100 * c) + d;
}

KEEP static double variadic(long a, long b, long c, long d, long e, long f, ...) {
  va_list rest;
  va_start(rest, f);
  double sum = (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f);
  for (int i = 0; i < 8; ++i) sum += va_arg(rest, double) * i;
  va_end(rest);
  return sum;
}

KEEP static void use_plugin(const char* path) {
  void* plugin = dlopen(path, RTLD_NOW);
  if (!plugin) abort();
  ((void (*)(void))dlsym(plugin, "run"))();
  dlclose(plugin);
}

int main(int count, char** words) {
  if (count < 2) return 0;
  if (other(1, 2, 3, 0.5) != 321.5) abort();
  if (variadic(1, 2, 3, 4, 5, 6, 0., 1., 2., 3., 4., 5., 6., 7.) != 231) abort();
  for (int turn = 0; count > 3 && turn < 5; ++turn) use_plugin(words[2 + turn % 2]);

  signal(SIGALRM, on_alarm);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], NULL, work, NULL);
  work(NULL);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
  signal(SIGALRM, SIG_IGN);

  /* Both go on with arcs that were known before. */
  const pid_t child = fork();
  work(NULL);
  if (child == 0) _exit(0);
  wait(NULL);

  printf("%u\n", alarms);
  fflush(stdout);
  if (!strcmp(words[1], "_exit")) _exit(0);
  if (!strcmp(words[1], "kill")) raise(SIGKILL);
  if (!strcmp(words[1], "exec")) execlp("true", "true", NULL);
  return 0;
}

#endif
