// Prints all that a process inherits and that a profiler might change.
#define _GNU_SOURCE
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char** argv, char** environment) {
  while (clock() < CLOCKS_PER_SEC / 20) {
  }  // long enough to be given a task clock

  for (int i = 0; i < argc; i++) printf("argument %s\n", argv[i]);
  for (; *environment; environment++) printf("variable %s\n", *environment);
  for (long* entry = (long*)(environment + 1); entry[0] != AT_NULL; entry += 2) {
    if (entry[0] == AT_PAGESZ) printf("page size %ld\n", entry[1]);
  }
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  printf("descriptor limit %ld\n", (long)files.rlim_cur);
  for (int fd = 0; fd < (long)files.rlim_max && fd < 65536; fd++) {
    if (fcntl(fd, F_GETFD) >= 0) printf("descriptor %d\n", fd);
  }
  sigset_t mask;
  sigprocmask(0, NULL, &mask);
  for (int signal = 1; signal < NSIG; signal++) {
    struct sigaction action = {0};
    sigaction(signal, NULL, &action);
    printf("signal %d %p %d\n", signal, (void*)action.sa_handler, sigismember(&mask, signal));
  }
  stack_t stack;
  sigaltstack(NULL, &stack);
  printf("signal stack %p %zu %d\n", stack.ss_sp, stack.ss_size, stack.ss_flags);
  struct itimerval timer;
  getitimer(ITIMER_PROF, &timer);
  printf("timer %ld\n", (long)timer.it_interval.tv_usec);
  return 0;
}
