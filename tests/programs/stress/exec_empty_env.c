// Execs itself with an empty environment; the new image uses the CPU.
// expect: main;after_exec;leaf
#include "stress.h"

FRAME void leaf(void) { burn_us(600000); }
FRAME void after_exec(void) {
  leaf();
  NO_TAIL();
}

int main(int argc, char** argv) {
  if (argc == 1) {
    char *args[] = {argv[0], "again", NULL}, *env[] = {NULL};
    CHECK(setenv("STRESS_OLD", "1", 1) == 0);
    burn_us(30000);
    execve(argv[0], args, env);
    CHECK(!"execve returned");
  }
  // A preloaded profiler may add its own variables to follow the exec, but not ours.
  CHECK(!getenv("STRESS_OLD") && !getenv("HOME"));
  after_exec();
  DONE();
  return 0;
}
