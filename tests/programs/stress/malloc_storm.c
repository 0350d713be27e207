// Four threads allocate and free mixed sizes, so most samples land inside malloc.
// expect: worker;alloc_loop
#include "stress.h"

FRAME void alloc_loop(unsigned seed) {
  unsigned char* slot[256] = {0};
  for (int64_t end = cpu_us() + 180000; cpu_us() < end;)
    for (int i = 0; i < 2000; i++) {
      seed = seed * 1664525 + 1013904223;
      unsigned k = seed >> 24;
      CHECK(!slot[k] || slot[k][0] == k);
      free(slot[k]);
      CHECK((slot[k] = malloc(1 + (seed >> 8) % 8192)));
      slot[k][0] = k;
    }
  for (int k = 0; k < 256; k++) free(slot[k]);
}
FRAME void* worker(void* arg) {
  alloc_loop((uintptr_t)arg);
  NO_TAIL();
  return arg;
}

int main(void) {
  pthread_t t[4];
  for (uintptr_t i = 0; i < 4; i++) t[i] = start_thread(worker, (void*)i);
  for (int i = 0; i < 4; i++) join_thread(t[i]);
  DONE();
  return 0;
}
