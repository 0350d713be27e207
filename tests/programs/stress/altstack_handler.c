// Burns its CPU in a signal handler on its own guarded SIGSTKSZ alternate stack.
// expect: main;trigger;handler;leaf
#include "stress.h"

static stack_t alt;
static volatile sig_atomic_t handled;

FRAME void leaf(void) { burn_us(60000); }
FRAME void handler(int sig) {
  char here;
  CHECK((uintptr_t)&here - (uintptr_t)alt.ss_sp < alt.ss_size);
  leaf();
  handled += sig == SIGUSR1;
}
FRAME void trigger(void) { CHECK(raise(SIGUSR1) == 0); }

int main(void) {
  size_t guard = 65536;
  alt.ss_size = SIGSTKSZ;
  char* map = mmap(NULL, guard + alt.ss_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(map != MAP_FAILED);
  alt.ss_sp = map + guard;
  CHECK(mprotect(alt.ss_sp, alt.ss_size, PROT_READ | PROT_WRITE) == 0);
  struct sigaction sa = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
  CHECK(sigaltstack(&alt, NULL) == 0 && sigaction(SIGUSR1, &sa, NULL) == 0);
  for (int i = 0; i < 10; i++) trigger();
  stack_t seen;
  CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == alt.ss_sp && handled == 10);
  DONE();
  return 0;
}
