// Closes every fd above 2 like a daemon, reuses the numbers and checks nobody writes to them.
// expect: main;outer;leaf
#include "stress.h"

#include <sys/stat.h>

FRAME void leaf(void) { burn_us(600000); }
FRAME void outer(void) {
  leaf();
  NO_TAIL();
}

int main(void) {
  burn_us(30000);
  closefrom(3);
  for (int fd = 3; fd < 64; fd++) CHECK(memfd_create("mine", 0) == fd);
  outer();
  for (int fd = 3; fd < 64; fd++) {
    struct stat st;
    CHECK(fstat(fd, &st) == 0 && S_ISREG(st.st_mode) && st.st_size == 0);
  }
  DONE();
  return 0;
}
