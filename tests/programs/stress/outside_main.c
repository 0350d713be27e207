// Works in a library's constructor and destructor, and in an exit handler.
// plugin: library -DLIBRARY
// build: -Wl,--no-as-needed {bin}.library.so
// expect: before_main;leaf
// expect: at_exit;leaf
// expect: after_main;leaf
#include "stress.h"

static FRAME void leaf(void) { burn_us(120000); }

#ifdef LIBRARY
__attribute__((constructor)) FRAME void before_main(void) {
  CHECK(!getenv("LD_PRELOAD"));
  leaf();
  NO_TAIL();
}
__attribute__((destructor)) FRAME void after_main(void) {
  leaf();
  DONE();
}
#else
FRAME void at_exit(void) {
  leaf();
  NO_TAIL();
}
int main(void) { return atexit(at_exit); }
#endif
