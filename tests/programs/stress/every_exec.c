// Passes through every function of the exec family, and works after each.
// expect: main;first
// expect: main;last
#include "stress.h"

#include <sys/syscall.h>

FRAME void first(void) { burn_us(150000); }
FRAME void last(void) { burn_us(150000); }

int main(int argc, char** argv) {
  int step = argc > 1 ? atoi(argv[1]) : 0;
  char next[16], *self = argv[0], *args[] = {self, next, NULL};
  snprintf(next, sizeof next, "%d", step + 1);
  CHECK(!getenv("LD_PRELOAD"));
  CHECK(execv("/no/such/file", args) == -1 && errno == ENOENT);
  if (step == 1) first();
  switch (step) {
    case 0:
      execl(self, self, next, NULL);
      break;
    case 1:
      execle(self, self, next, NULL, environ);
      break;
    case 2:
      execlp(self, self, next, NULL);
      break;
    case 3:
      execv(self, args);
      break;
    case 4:
      execvp(self, args);
      break;
    case 5:
      execvpe(self, args, environ);
      break;
    case 6:
      execveat(AT_FDCWD, self, args, environ, 0);
      break;
    case 7:
      fexecve(open(self, O_RDONLY | O_CLOEXEC), args, environ);
      break;
    case 8:
      clearenv();
      execlp("env", "env", self, next, NULL);
      break;
    case 9:
      syscall(SYS_execve, self, args, NULL);
      break;
    default:
      last();
      DONE();
      return 0;
  }
  CHECK(!"exec returned");
}
