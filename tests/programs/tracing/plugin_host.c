// A C program that loads the C++ library only later, and only for its plugins.
// usage: plugin_host PLUGIN...
#include <dlfcn.h>

#include "tracing.h"

int main(int argc, char** argv) {
  CHECK(argc >= 2 && !dlerror());
  for (int i = 1; i < argc; i++) {
    void* plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    int (*use_new)(size_t) = (int (*)(size_t))dlsym(plugin, "use_new");
    CHECK(use_new(SIZE_MAX - 100000) == 0 && dlclose(plugin) == 0);
  }
  return 0;
}
