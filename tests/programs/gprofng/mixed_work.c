// Does a little of all that gprofng can record, as its argument says.
// usage: mixed_work traced|family|child|deep|killed|plugins [PLUGIN...]
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../spin.h"

#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))

#ifndef STAGE_MS
#define STAGE_MS 300
#endif

static void* volatile kept;
pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

FRAME void compute(int milliseconds) { spin(milliseconds); }
FRAME void leak(size_t bytes) { kept = malloc(bytes); }

FRAME void churn(void) {
  for (int turn = 0; turn < 3000; turn++) free(kept = calloc(1, 10 + turn % 100));
}

FRAME void map(void) {
  char* pages = mmap(NULL, 10 * 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(pages + 4096, 2 * 4096);
}

FRAME void save(void) {
  char text[300] = "";
  const int file = open("saved.txt", O_CREAT | O_RDWR, 0600);
  if (write(file, text, 300) + write(dup(file), text, 20) + pread(file, text, 70, 0) != 390)
    abort();
  close(file);
}

FRAME void* contend(void* unused) {
  churn();
  pthread_mutex_lock(&gate);
  pthread_mutex_unlock(&gate);
  return unused;
}

FRAME void traced(void) {
  pthread_t thread;
  pthread_mutex_lock(&gate);
  pthread_create(&thread, NULL, contend, NULL);
  churn();
  compute(STAGE_MS + 100);
  usleep(200000);
  pthread_mutex_unlock(&gate);
  pthread_join(thread, NULL);
  leak(5000);
  map();
  save();
}

FRAME void in_parent(void) { compute(STAGE_MS); }
FRAME void after_fork(void) { compute(STAGE_MS); }
FRAME void after_exec(void) { compute(STAGE_MS); }

FRAME void family(char* self) {
  in_parent();
  if (fork() == 0) {
    after_fork();
    execl(self, self, "child", NULL);
  }
  wait(NULL);
}

FRAME void descend(int depth) {
  if (depth > 0) descend(depth - 1);
  if (depth == 0) leak(777);
}

// Each is unloaded before the next, which then gets its addresses.
FRAME void plugins(char** paths) {
  for (; *paths; paths++) {
    void* plugin = dlopen(*paths, RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "run"))();
    dlclose(plugin);
  }
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  if (!strcmp(argv[1], "traced")) traced();
  if (!strcmp(argv[1], "family")) family(argv[0]);
  if (!strcmp(argv[1], "child")) after_exec();
  if (!strcmp(argv[1], "deep")) descend(1000);
  if (!strcmp(argv[1], "plugins")) plugins(argv + 2);
  if (!strcmp(argv[1], "killed")) {
    leak(5000);
    compute(STAGE_MS + 100);
    raise(SIGKILL);
  }
  return 0;
}
