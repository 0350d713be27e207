// Starts a working process in every way that there is.
// expect: by_fork;leaf
// expect: by_bare_fork;leaf
// expect: by_system_call;leaf
// expect: by_clone;leaf
// expect: by_vfork;leaf
// expect: by_spawn;leaf
// expect: by_system;leaf
// expect: by_popen;leaf
#include "stress.h"

#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>

FRAME void leaf(void) { burn_us(70000); }
#define WORK(name)               \
  FRAME int name(void* unused) { \
    leaf();                      \
    NO_TAIL();                   \
    return 7;                    \
  }
WORK(by_fork);
WORK(by_bare_fork);
WORK(by_system_call);
WORK(by_clone);
WORK(by_vfork);
WORK(by_spawn);
WORK(by_system);
WORK(by_popen);

static void copy(pid_t pid, int (*work)(void*)) {
  if (pid == 0) _exit(work(NULL));
  reap(pid, 7);
}

static int run_named(const char* name) {
  CHECK(!getenv("LD_PRELOAD"));
  if (strcmp(name, "vfork") == 0) return by_vfork(NULL);
  if (strcmp(name, "spawn") == 0) return by_spawn(NULL);
  if (strcmp(name, "it's system") == 0) return by_system(NULL);
  puts(name);
  return by_popen(NULL);
}

int main(int argc, char** argv) {
  if (argc > 1) return run_named(argv[1]);
  copy(fork(), by_fork);
  copy(_Fork(), by_bare_fork);
  copy(syscall(SYS_fork), by_system_call);
  static char stack[65536] __attribute__((aligned(16)));
  reap(clone(by_clone, stack + sizeof stack, SIGCHLD, NULL), 7);

  // NOLINTNEXTLINE(bugprone-unsafe-functions)
  pid_t pid = vfork();
  if (pid == 0) _exit(execl(argv[0], argv[0], "vfork", NULL));
  reap(pid, 7);
  CHECK(posix_spawnp(&pid, argv[0], NULL, NULL, (char*[]){argv[0], "spawn", NULL}, environ) == 0);
  reap(pid, 7);

  setenv("SELF", argv[0], 1);
  CHECK(system(NULL) && WEXITSTATUS(system("\"$SELF\" \"it's system\"")) == 7);
  char line[16];
  FILE* pipe = popen("\"$SELF\" $0", "r");
  CHECK(fgets(line, sizeof line, pipe) && strcmp(line, "sh\n") == 0);
  CHECK(WEXITSTATUS(pclose(pipe)) == 7);
  DONE();
  return 0;
}
