// Does all its work in the executable's static constructor, before main.
// expect: build_table;leaf
#include "stress.h"

FRAME void leaf() { burn_us(600000); }
FRAME int build_table() {
  leaf();
  NO_TAIL();
  return 42;
}
static volatile int table = build_table();

int main() {
  CHECK(table == 42);
  DONE();
  return 0;
}
