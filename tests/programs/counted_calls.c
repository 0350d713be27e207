// A known number of calls, with a cycle, recursion, a static function and unused code.
// With an argument it does the same calls, but next to no work.

#define KEEP __attribute__((noipa))

static volatile unsigned sink;
static unsigned scale = 100000;

// The increments after calls keep them from becoming jumps.
#define WORK(units) \
  for (unsigned i = (units) * scale; i > 0; --i) sink += i

KEEP void spin(unsigned units) {
  WORK(units);
  ++sink;
}

KEEP static void hidden(unsigned units) {
  WORK(units);
  spin(units);
  ++sink;
}

KEEP void pong(int depth);

KEEP void ping(int depth) {
  WORK(3);
  if (depth > 0) pong(depth - 1);
  spin(1);
  ++sink;
}

KEEP void pong(int depth) {
  WORK(2);
  if (depth > 0) ping(depth - 1);
  ++sink;
}

KEEP void descend(int depth) {
  WORK(5);
  if (depth > 0) descend(depth - 1);
  ++sink;
}

KEEP void other(void) {
  pong(3);
  hidden(1);
  ++sink;
}

KEEP void never(void) {
  spin(1);
  ++sink;
}

KEEP void last(int argc) {
  if (argc > 5) never();
  if (argc > 6) other();
  ++sink;
}

int main(int argc, char** argv) {
  (void)argv;
  if (argc > 1) scale = 0;
  for (int round = 0; round < 20; ++round) {
    ping(10);
    hidden(20);
    other();
  }
  descend(99);
  last(argc);
  return 0;
}
