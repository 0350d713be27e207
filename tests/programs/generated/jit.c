// Runs a loop that it generates, and names it in its perf map. It prints the map's path.
// usage: jit early|late|forked|stale|foreign|link|pipe
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const unsigned char kLoop[] = {
    0x55,                          // push %rbp
    0x48, 0x89, 0xe5,              // mov %rsp,%rbp
    0xb9, 0x00, 0x00, 0x40, 0x00,  // mov $0x400000,%ecx
    0xff, 0xc9,                    // dec %ecx
    0x75, 0xfc,                    // jnz to the dec
    0x5d,                          // pop %rbp
    0xc3,                          // ret
};

static void write_map(const char* path, const void* code) {
  FILE* map = fopen(path, "w");
  fprintf(map, "%lx %zx earlier tenant\n", (unsigned long)code, sizeof kLoop);
  fprintf(map, "%lx %zx generated loop\n", (unsigned long)code, sizeof kLoop);
  fclose(map);
}

__attribute__((noipa)) void run_generated(void (*code)(void)) {
  const clock_t end = clock() + CLOCKS_PER_SEC / 5;
  while (clock() < end) code();
}

int main(int argc, char** argv) {
  const char* how = argc > 1 ? argv[1] : "early";
  void* code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, kLoop, sizeof kLoop);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  puts(path);
  fflush(stdout);
  unlink(path);

  int failed = 0;
  if (strcmp(how, "link") == 0) {
    char target[4096];
    failed = !getcwd(target, sizeof target - 16) || symlink(strcat(target, "/linked.map"), path);
  }
  if (strcmp(how, "pipe") == 0) {
    failed = mkfifo(path, 0600);
  } else if (strcmp(how, "late") != 0) {
    write_map(path, code);
  }
  const struct timespec earlier[2] = {{time(NULL) - 5, 0}, {time(NULL) - 5, 0}};
  if (strcmp(how, "stale") == 0) failed = utimensat(AT_FDCWD, path, earlier, 0);
  if (strcmp(how, "foreign") == 0) failed = chown(path, getuid() + 1, -1);
  if (strcmp(how, "forked") == 0 && fork() > 0) return wait(NULL) < 0;

  run_generated((void (*)(void))code);
  if (strcmp(how, "late") == 0) write_map(path, code);
  return failed != 0;
}
