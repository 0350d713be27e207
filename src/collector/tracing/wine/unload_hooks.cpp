// Tells the walker when a Windows module may be gone, so that it need not ask the loader's list
// for each traced call.

#include <cstdint>

#include "collector/session.h"
#include "collector/tracing.h"
#include "collector/tracing/wine/windows.h"
#include "collector/wine/ntdll.h"
#include "collector/wine/recent_pe_modules.h"

namespace sonde::collector {
namespace {

SONDE_WINAPI wine::Status (*real_unmap)(wine::Handle, void*);

// The loader takes a module off its list, and then calls this.
SONDE_WINAPI wine::Status unmap_view(wine::Handle process, void* base) {
  wine::RecentPeModules::forget_in_all_threads();
  return real_unmap(process, base);
}

}  // namespace

void start_windows_unload_hooks(const wine::Ntdll& ntdll) {
  Detours detours(ntdll.base());
  if (session.settings.tracing.any() &&
      ntdll.replace(detours, "NtUnmapViewOfSection", unmap_view, real_unmap) && detours.commit()) {
    wine::RecentPeModules::forget_in_all_threads();
  }
}

}  // namespace sonde::collector
