// A C program that loads the C++ library only later, and only for its plugin.
// usage: plugin_host PLUGIN
#include <dlfcn.h>

#include "tracing.h"

int main(int argc, char** argv) {
  CHECK(argc == 2 && !dlerror());
  int (*use_new)(size_t) =
      (int (*)(size_t))dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "use_new");
  return use_new(SIZE_MAX - 100000);
}
