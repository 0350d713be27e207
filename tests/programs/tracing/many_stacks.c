// Allocates from 32,768 stacks in a shuffled order, three times over, and once more in a child.
// A block's size is one more than its stack read as a binary number, with `one` for a set bit.
#include <sys/wait.h>

#include "tracing.h"

enum { kLevels = 15, kStacks = 1 << kLevels };

FRAME void zero(int level, unsigned path);
FRAME void one(int level, unsigned path);

static inline __attribute__((always_inline)) void descend(int level, unsigned path) {
  if (level == 0) {
    free(escape(malloc(path + 1)));
  } else {
    (path >> (level - 1) & 1 ? one : zero)(level - 1, path);
  }
}

FRAME void zero(int level, unsigned path) { descend(level, path); }
FRAME void one(int level, unsigned path) { descend(level, path); }

FRAME void visit_all(unsigned odd_step) {
  for (unsigned turn = 0; turn < kStacks; turn++) descend(kLevels, turn * odd_step % kStacks);
}

int main(void) {
  for (unsigned round = 0; round < 3; round++) visit_all(7919 + 2 * round);
  const pid_t child = fork();
  if (child == 0) visit_all(1);
  CHECK(child == 0 || waitpid(child, NULL, 0) == child);
  return 0;
}
