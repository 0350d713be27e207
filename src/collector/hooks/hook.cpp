#include "collector/hooks/hook.h"

#include <dlfcn.h>

// The linker puts these around the entries of SONDE_NEXT.
extern "C" {
[[gnu::visibility("hidden")]] extern sonde::collector::Next __start_sonde_next[];
[[gnu::visibility("hidden")]] extern sonde::collector::Next __stop_sonde_next[];
}

namespace sonde::collector {

void* Next::look_up() { return address = dlsym(RTLD_NEXT, name); }

void look_up_all_hidden_functions() {
  for (Next* next = __start_sonde_next; next != __stop_sonde_next; ++next) next->get();
}

}  // namespace sonde::collector
