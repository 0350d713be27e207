// Works while it holds the loader's lock, as another thread loads and unloads a library.
// expect: main;dl_iterate_phdr;holding;leaf
#include "stress.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

static atomic_int stop;

FRAME void leaf(void) { burn_us(5000); }
FRAME int holding(struct dl_phdr_info* info, size_t size, void* unused) {
  leaf();
  return 1;
}

static void* churn(void* unused) {
  for (; !stop; usleep(1000)) CHECK(dlclose(dlopen("libm.so.6", RTLD_NOW)) == 0);
  return NULL;
}

int main(void) {
  pthread_t thread = start_thread(churn, NULL);
  for (int round = 0; round < 70; round++, usleep(100)) dl_iterate_phdr(holding, NULL);
  stop = 1;
  join_thread(thread);
  DONE();
  return 0;
}
