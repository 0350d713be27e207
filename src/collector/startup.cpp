// The one start-up path. The library is linked with `-z initfirst`, so this runs before the
// constructors of all others, even libc's: `environ` is not set yet, and nothing may allocate.

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>

#include "collector/calls/calls.h"
#include "collector/control.h"
#include "collector/hooks/hook.h"
#include "collector/modules.h"
#include "collector/sample_signal.h"
#include "collector/session.h"
#include "collector/thread.h"
#include "collector/tracing.h"
#include "collector/wine/wine.h"

namespace sonde::collector {
namespace {

// The kernel maps nothing else this close to the first stack, whatever the limit.
std::size_t certain_main_stack_size() {
  constexpr std::uint64_t kReservedBelowStack = 64 << 20;
  rlimit64 limit{};
  kernel(SYS_prlimit64, 0, RLIMIT_STACK, nullptr, &limit);
  return std::min<std::uint64_t>(limit.rlim_cur, kReservedBelowStack);
}

void start_recording(char** arguments, char** environment) {
  const inject::Ticket ticket = inject::take_back(environment);
  look_up_all_hidden_functions();
  calls::find_libc_counters();
  if (!attach(ticket)) return;

  find_vdso_clocks();
  find_permanent_modules();
  find_stack_roots(arguments);
  prepare_threads();
  pthread_atfork(nullptr, nullptr, restart_after_fork);

  begin_image(arguments);
  if (!is_recording()) return;
  wine::detect(arguments, environment);
  if (wine::presence == wine::Presence::k32BitProgram) return wine::stand_aside(arguments[1]);
  calls::begin();
  claim_sample_signal();
  if (Thread* thread = acquire_thread())
    begin_thread(*thread, static_cast<void*>(arguments), certain_main_stack_size());
}

[[gnu::constructor]] void start(int /*count*/, char** arguments, char** environment) {
  const ErrnoKept kept;
  start_recording(arguments, environment);
  start_control();
  start_heap_hooks();
  start_wait_hooks();
}

[[gnu::destructor]] void finish() { note_process_end(); }

}  // namespace
}  // namespace sonde::collector
