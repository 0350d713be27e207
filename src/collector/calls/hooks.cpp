// While we count, libc's profiler stays off. It would see no calls, and write a gmon.out without
// them over one that has some.

#include <sys/gmon.h>

#include "collector/calls/calls.h"
#include "collector/hooks/hook.h"

// No header declares it.
extern "C" void moncontrol(int mode) noexcept;

SONDE_NEXT(__monstartup)
SONDE_NEXT(monstartup)
SONDE_NEXT(moncontrol)
SONDE_NEXT(_mcleanup)

namespace sonde::collector::calls {

SONDE_HOOK void __monstartup(unsigned long low, unsigned long high) noexcept {
  if (!replaces_libc()) next___monstartup()(low, high);
}

SONDE_HOOK void monstartup(unsigned long low, unsigned long high) noexcept {
  if (!replaces_libc()) next_monstartup()(low, high);
}

SONDE_HOOK void moncontrol(int mode) noexcept {
  if (!replaces_libc()) next_moncontrol()(mode);
}

SONDE_HOOK void _mcleanup() noexcept {
  if (!replaces_libc()) next__mcleanup()();
}

}  // namespace sonde::collector::calls
