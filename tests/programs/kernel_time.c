// Alternates, every few milliseconds, between a function whose time is all in the kernel and one
// whose time is all in user space, and prints the CPU seconds of each: the truth for a profile.
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))

static char buffer[700000];

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

FRAME int in_kernel(int fd) { return read(fd, buffer, sizeof buffer) == (ssize_t)sizeof buffer; }

FRAME void in_user(int steps) {
  for (volatile int i = 0; i < steps; i++) {
  }
}

int main(void) {
  int fd = open("/dev/urandom", O_RDONLY);
  double kernel = 0, user = 0;
  // Each needs enough samples, however fast the machine is.
  for (long round = 0; kernel < 2 || user < 2; round++) {
    double start = cpu_seconds();
    if (!in_kernel(fd)) {
      fputs("a read was cut short\n", stderr);
      return 1;
    }
    double middle = cpu_seconds();
    in_user(2000000 + (int)(round * 7919 % 1000000));
    kernel += middle - start;
    user += cpu_seconds() - middle;
  }
  printf("in_kernel %.4f\nin_user %.4f\n", kernel, user);
  return 0;
}
