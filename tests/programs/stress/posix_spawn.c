// Runs itself three times with posix_spawn; the children use the CPU.
// expect: main;child_main;child_work
#include "stress.h"

#include <spawn.h>

FRAME void child_work(void) { burn_us(200000); }
FRAME void child_main(void) {
  child_work();
  NO_TAIL();
}

FRAME void launch(char* self) {
  char* args[] = {self, "child", NULL};
  pid_t pid;
  CHECK(posix_spawn(&pid, self, NULL, NULL, args, environ) == 0);
  reap(pid, 7);
}

int main(int argc, char** argv) {
  if (argc > 1) {
    child_main();
    return 7;
  }
  for (int i = 0; i < 3; i++) launch(argv[0]);
  DONE();
  return 0;
}
