// Works at the very end of the smallest thread stack, under a huge frame, and 16,384 calls deep.
// build: -Wl,-z,now
// expect: tiny;nearly_full;leaf
// expect: main;huge;leaf
// expect: main;recurse;leaf
#include "stress.h"

#include <alloca.h>
#include <limits.h>

FRAME void leaf(void) { burn_us(150000); }

FRAME void nearly_full(char* end) {
  char here;
  volatile char* filler = alloca(&here - end - 600);
  filler[0] = 1;
  leaf();
  CHECK(filler[0] == 1);
}
FRAME void* tiny(void* unused) {
  pthread_attr_t attributes;
  void* end;
  size_t size;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &end, &size);
  nearly_full(end);
  return NULL;
}

FRAME void huge(void) {
  volatile char frame[5 << 20];
  frame[0] = 1;
  leaf();
  CHECK(frame[0] == 1);
}

FRAME void recurse(int depth) {
  depth > 1 ? recurse(depth - 1) : leaf();
  NO_TAIL();
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
  CHECK(pthread_create(&thread, &attributes, tiny, NULL) == 0);
  join_thread(thread);
  huge();
  recurse(16384);
  DONE();
  return 0;
}
