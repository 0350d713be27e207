// Programs that forbid or reroute what a profiler does. For x86-64.
#include "scene.h"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <stddef.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, skip, otherwise) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, skip, otherwise)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define CONFINE(filter, flags) confine(filter, sizeof(filter) / sizeof *(filter), flags)

static void confine(struct sock_filter* filter, size_t length, int flags) {
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
                &(struct sock_fprog){length, filter}) == 0);
}

static _Atomic int spinning;
static void* spin(void* unused) {
  spinning++;
  for (;;) pure_leaf();
}

static void confine_busy_threads(void) {
  struct sock_filter only_exit[] = {LOAD(nr), IF_EQUAL(SYS_exit_group, 0, 1),
                                    RETURN(SECCOMP_RET_ALLOW), RETURN(SECCOMP_RET_KILL_PROCESS)};
  for (int count = 0; count < 3; count++) start_thread(spin, NULL);
  do usleep(20000);
  while (spinning < 3);
  CONFINE(only_exit, SECCOMP_FILTER_FLAG_TSYNC);
  for (volatile int round = 0; round < 20000000; round++) continue;
}

FRAME void all_threads(void) {
  for (int round = 0; round < 5; round++) CHECK(status_of_child(confine_busy_threads) == 0);
}

static int forbidden;
static void on_stack(int signal) {}
static void* brief(void* unused) {
  free(malloc(1));
  return NULL;
}

static void work_without_one_call(void) {
  struct sock_filter all_but_one[] = {LOAD(nr), IF_EQUAL(forbidden, 0, 1),
                                      RETURN(SECCOMP_RET_KILL_PROCESS), RETURN(SECCOMP_RET_ALLOW)};
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_stack, .sa_flags = SA_ONSTACK}, NULL);
  CONFINE(all_but_one, 0);
  raise(SIGUSR1);
  // A plain join calls futex only if the thread still runs, so the result would vary.
  const pthread_t thread = start_thread(brief, NULL);
  while (pthread_tryjoin_np(thread, NULL) != 0) continue;
  CHECK(write(1, "", 0) == 0);
  execlp("true", "true", NULL);
}

// Prints the calls that it cannot do without.
FRAME void each_call(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  for (forbidden = 0; forbidden <= SYS_futex_waitv; forbidden++) {
    if (status_of_child(work_without_one_call) != 0) dprintf(1, "%d\n", forbidden);
  }
}

// The filter looks at an argument that differs from one call of the profiler's to the next.
FRAME void by_argument(void) {
  struct sock_filter no_set_timer[] = {
      LOAD(nr),          IF_EQUAL(SYS_timer_settime, 0, 2), LOAD(args[0]),
      IF_EQUAL(0, 0, 1), RETURN(SECCOMP_RET_ALLOW),         RETURN(SECCOMP_RET_KILL_PROCESS)};
  CONFINE(no_set_timer, 0);
  join_thread(start_thread(brief, NULL));
  leaf();
  NO_TAIL();
}

// As systemd's MemoryDenyWriteExecute does.
FRAME void harmless_filter(void) {
  struct sock_filter no_writable_code[] = {
      LOAD(nr),
      IF_EQUAL(SYS_mmap, 0, 3),
      LOAD(args[2]),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, PROT_WRITE | PROT_EXEC),
      IF_EQUAL(PROT_WRITE | PROT_EXEC, 1, 0),
      RETURN(SECCOMP_RET_ALLOW),
      RETURN(SECCOMP_RET_KILL_PROCESS)};
  CONFINE(no_writable_code, 0);
  leaf();
  NO_TAIL();
}

static void exec_under_landlock(void) {
  struct landlock_ruleset_attr handled = {LANDLOCK_ACCESS_FS_READ_FILE};
  const long rules = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  const char* allowed[] = {"/usr/bin", "/usr/lib/x86_64-linux-gnu", "/etc"};
  for (int index = 0; index < 3; index++) {
    struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE,
                                              open(allowed[index], O_PATH)};
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  }
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // Not every kernel has Landlock.
  CHECK(rules < 0 || syscall(SYS_landlock_restrict_self, rules, 0) == 0);
  dup2(1, 2);
  execl("/usr/bin/echo", "echo", "hello", NULL);
}

FRAME void landlock(void) { CHECK(status_of_child(exec_under_landlock) == 0); }

static volatile char selector;

static void dispatch_all_but(void* start, void* end) {
  CHECK(prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, start, (char*)end - (char*)start,
              &selector) == 0);
  selector = SYSCALL_DISPATCH_FILTER_BLOCK;
}

FRAME void dispatch_outside_libc(void) {
  struct dl_find_object libc;
  CHECK(_dl_find_object(dlsym(RTLD_NEXT, "getpgrp"), &libc) == 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_stack, .sa_flags = SA_ONSTACK}, NULL);
  dispatch_all_but(libc.dlfo_map_start, libc.dlfo_map_end);
  pure_leaf();
  CHECK(raise(SIGUSR1) == 0 && syscall(SYS_getpid) == getpid());
  brief(NULL);
  selector = SYSCALL_DISPATCH_FILTER_ALLOW;
}

FRAME void dispatch_everywhere(void) {
  dispatch_all_but(NULL, NULL);
  pure_leaf();
  selector = SYSCALL_DISPATCH_FILTER_ALLOW;
}

FRAME void no_time_stamp_counter(void) {
  CHECK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
  pure_leaf();
  CHECK(prctl(PR_SET_TSC, PR_TSC_ENABLE) == 0);
}

int main(int argc, char** argv) {
  SCENE(all_threads);
  SCENE(each_call);
  SCENE(by_argument);
  SCENE(harmless_filter);
  SCENE(landlock);
  SCENE(dispatch_outside_libc);
  SCENE(dispatch_everywhere);
  SCENE(no_time_stamp_counter);
  return 0;
}
