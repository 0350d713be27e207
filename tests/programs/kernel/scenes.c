// Situations that a sampler outside the process must follow. Most print their own true figure.
// usage: scenes SCENE [ARG...]
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))
#define NO_TAIL_CALL __asm__ volatile("")

enum { kPage = 4096 };

static char** arguments;

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

FRAME void burn(double duration) {
  const double end = seconds(CLOCK_THREAD_CPUTIME_ID) + duration;
  while (seconds(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (volatile int i = 0; i < 20000; i++) {
    }
  }
}

#define BURNER(name, duration) \
  FRAME void name(void) {      \
    burn(duration);            \
    NO_TAIL_CALL;              \
  }

BURNER(plain, 0.2)
BURNER(in_child, 0.2)
BURNER(brief_work, 0.0005)
BURNER(old_thread_work, 0.01)
BURNER(new_thread_work, 0.01)

FRAME void* run_thread(void* work) {
  ((void (*)(void))work)();
  return NULL;
}

static pthread_t start_thread(void (*work)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_thread, (void*)work);
  return thread;
}

FRAME void read_clock(void) {
  for (int i = 0; i < 5000000; i++) seconds(CLOCK_MONOTONIC);
}

FRAME void exec_rest(void) { execv(arguments[0], arguments); }

// A forked child works, and then a thread other than the main one runs the rest of the arguments.
FRAME void family(void) {
  if (fork() == 0) {
    in_child();
    _exit(0);
  }
  wait(NULL);
  pthread_join(start_thread(exec_rest), NULL);
}

FRAME void brief_threads(void) {
  for (int i = 0; i < 1000; i++) pthread_join(start_thread(brief_work), NULL);
  printf("cpu %f\n", seconds(CLOCK_PROCESS_CPUTIME_ID));
}

FRAME void huge_frame(void) {
  volatile char frame[200000];
  for (size_t i = 0; i < sizeof frame; i += kPage) frame[i] = 0;
  plain();
  frame[0] = frame[kPage];
}

FRAME void handler(int signal) {
  (void)signal;
  plain();
  NO_TAIL_CALL;
}

FRAME void in_handler(void) {
  signal(SIGUSR1, handler);
  raise(SIGUSR1);
  NO_TAIL_CALL;
}

FRAME void coroutine(void) {
  static char stack[16 * kPage];
  ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  inner.uc_link = &outer;
  makecontext(&inner, plain, 0);
  swapcontext(&outer, &inner);
}

static inline __attribute__((always_inline)) void touch_new_pages(size_t pages) {
  volatile char* memory =
      mmap(NULL, pages * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void*)memory, pages * kPage, MADV_NOHUGEPAGE);
  for (size_t page = 0; page < pages; page++) memory[page * kPage] = 1;
  munmap((void*)memory, pages * kPage);
}

FRAME void many_faults(void) { touch_new_pages(750); }
FRAME void few_faults(void) { touch_new_pages(250); }

FRAME void faults(void) {
  for (int round = 0; round < 200; round++) {
    many_faults();
    few_faults();
  }
  printf("many_faults %d\nfew_faults %d\n", 200 * 750, 200 * 250);
}

FRAME void naps(void) {
  for (int i = 0; i < 300; i++) usleep(500);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("switches %ld\n", usage.ru_nvcsw + usage.ru_nivcsw);
}

FRAME void work_for_ever(void) {
  for (;;) old_thread_work();
}

FRAME void start_threads_for_ever(void) {
  for (;;) pthread_join(start_thread(new_thread_work), NULL);
}

// Busy until its input ends.
FRAME void server(void) {
  start_thread(work_for_ever);
  start_thread(start_threads_for_ever);
  puts("ready");
  fflush(stdout);
  while (getchar() != EOF) {
  }
}

// Stops its parent, the recorder, for as long as it works.
FRAME void stall(void) {
  kill(getppid(), SIGSTOP);
  burn(0.5);
  kill(getppid(), SIGCONT);
  usleep(300000);
  exec_rest();
}

int main(int argc, char** argv) {
#define SCENE(name) \
  {                 \
    #name, name     \
  }
  const struct {
    const char* name;
    void (*play)(void);
  } scenes[] = {SCENE(plain),      SCENE(read_clock), SCENE(family),    SCENE(brief_threads),
                SCENE(huge_frame), SCENE(in_handler), SCENE(coroutine), SCENE(faults),
                SCENE(naps),       SCENE(server),     SCENE(stall)};
  arguments = argv + 2;
  for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
    if (strcmp(argv[1], scenes[i].name) != 0) continue;
    scenes[i].play();
    return 0;
  }
  fputs("usage: scenes SCENE [ARG...]\n", stderr);
  return 2;
}
