// Allocates 400 bytes through two inlined functions, and three quarters of that directly.

#include <stdlib.h>

#define INLINED static inline __attribute__((always_inline))

static void* volatile block;

INLINED void inner(void) {
  block = malloc(400);  // in inner
}

INLINED void outer(void) {
  inner();  // in outer
}

int main(void) {
  outer();  // in main
  block = malloc(300);
  return 0;
}
