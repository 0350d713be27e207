// Makes system calls that a pending signal would cut short, between brief bursts of work.
// expect: main;read_all
// expect: main;nap
// In a virtual machine most of a nap can go to switching threads, which no tick interrupts.
// unplaced: 15
#include "stress.h"

static char buffer[1 << 20];

FRAME void read_all(int fd) { CHECK(read(fd, buffer, sizeof buffer) == sizeof buffer); }
FRAME void nap(void) {
  for (volatile int i = 0; i < 15000; i++) {
  }
  CHECK(nanosleep(&(struct timespec){0, 1000}, NULL) == 0);
}

int main(void) {
  int fd = open("/dev/urandom", O_RDONLY);
  for (int64_t end = cpu_us() + 250000; cpu_us() < end;) read_all(fd);
  for (int64_t end = cpu_us() + 250000; cpu_us() < end;) {
    // The first system call after a nap is slow, and would take a part of its share.
    for (int i = 0; i < 20; i++) nap();
  }
  DONE();
  return 0;
}
