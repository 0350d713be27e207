// Unloading a library, after which its addresses may mean other code.

#include <dlfcn.h>

#include "collector/calls/calls.h"
#include "collector/hooks/hook.h"
#include "collector/modules.h"

SONDE_NEXT(dlclose)

namespace sonde::collector {

SONDE_HOOK int dlclose(void* library) noexcept {
  // Also before, since another thread may load a library in its place before this call returns.
  note_dlclose();
  const int result = next_dlclose()(library);
  note_dlclose();
  calls::note_unload();
  return result;
}

}  // namespace sonde::collector
