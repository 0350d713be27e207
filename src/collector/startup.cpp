// The start-up. The library is linked with `-z initfirst`, so this runs before the constructors of
// all others, even libc's: `environ` is not set yet, and nothing may allocate.

#include "collector/startup.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "collector/calls/calls.h"
#include "collector/control.h"
#include "collector/fleeting_files.h"
#include "collector/hooks/hook.h"
#include "collector/hooks/rebinding.h"
#include "collector/inline_calls.h"
#include "collector/libc/module_search.h"
#include "collector/libc/musl.h"
#include "collector/libc/threads.h"
#include "collector/modules.h"
#include "collector/sample_signal.h"
#include "collector/session.h"
#include "collector/signal_queue.h"
#include "collector/thread.h"
#include "collector/tracing.h"
#include "collector/wine/wine.h"
#include "collector/withdrawal.h"
#include "inject/wine.h"

namespace sonde::collector {
namespace {

bool has_started;

// Searching a large library's symbols for its allocator and its locks takes milliseconds.
class TracingSetUp {
 public:
  TracingSetUp() {
    if (thread_) was_tracing_ = thread_->sampler.begin_tracing();
  }
  TracingSetUp(const TracingSetUp&) = delete;
  ~TracingSetUp() {
    if (thread_) thread_->sampler.end_tracing(was_tracing_);
  }

 private:
  Thread* const thread_ = session.settings.tracing.any() ? current_thread : nullptr;
  bool was_tracing_ = false;
};

// Below the arguments. The kernel maps nothing else this close to the first stack, whatever the
// limit.
std::size_t certain_main_stack_size(char** arguments) {
  constexpr std::uint64_t kReservedBelowStack = 64 << 20;
  rlimit64 limit{};
  kernel(SYS_prlimit64, 0, RLIMIT_STACK, nullptr, &limit);
  // The limit covers the arguments and the environment too, which end in the program's path.
  const std::uint64_t size = std::min<std::uint64_t>(limit.rlim_cur, kReservedBelowStack);
  const std::uint64_t above = getauxval(AT_EXECFN) - reinterpret_cast<std::uintptr_t>(arguments);
  return above < size ? size - above : size;
}

bool is_left_to_kernel_engine() {
  if (wine::presence == wine::Presence::kWow64) {
    withdraw(wire::Obstacle::kWow64);
    return true;
  }
  // The kernel engine would see only an emulator, and cuts some of Wine's stacks.
  if (!session.settings.may_hand_over || is_emulated() || wine::presence != wine::Presence::kNone ||
      !program_goes_around_libc()) {
    return false;
  }
  give_notice(wire::Notice::kInlineCalls);
  return withdraw_if_asked();
}

void start_recording(char** arguments, char** environment) {
  const inject::Ticket ticket = inject::take_back(environment);
  libc::study_link_maps();
  libc::prepare_module_search();
  libc::find_threads();
  look_up_all_hidden_functions();
  withdraw_idle_hooks();
  calls::find_libc_counters();
  if (!attach(ticket)) return;

  find_vdso_clocks();
  find_permanent_modules();
  find_stack_roots(arguments);
  prepare_threads();
  libc::call_after_fork(restart_after_fork);

  wine::detect(arguments, environment);
  const char* starter[] = {arguments[0], inject::kWineStarter, "/exec",
                           arguments[0] ? arguments[1] : nullptr, nullptr};
  begin_image(wine::is_starter ? const_cast<char**>(starter) : arguments);
  if (!is_recording()) return;
  if (is_left_to_kernel_engine()) return detach();
  calls::begin();
  claim_sample_signal();
  guard_against_overflow();
  if (Thread* thread = acquire_thread())
    begin_thread(*thread, static_cast<void*>(arguments), certain_main_stack_size(arguments));
}

void start(char** arguments, char** environment) {
  if (std::exchange(has_started, true)) return;
  const ErrnoKept kept;
  start_recording(arguments, environment);
  start_control();
  const TracingSetUp set_up;
  start_heap_hooks();
  start_wait_hooks();
}

// The loader puts only one library first, and before glibc 2.34 that is libpthread. The collector
// then starts with the first other library, where it finds the arguments below the environment.
void start_before_other_constructors() {
  const auto address = reinterpret_cast<std::uintptr_t>(environ);
  const bool is_on_first_stack =
      address > reinterpret_cast<std::uintptr_t>(&address) && address < getauxval(AT_RANDOM);
  if (!is_on_first_stack) return;
  char** arguments = environ - 1;
  std::uintptr_t count = 0;
  for (; reinterpret_cast<std::uintptr_t>(arguments[-1]) != count; ++count) --arguments;
  start(arguments, environ);
}

// musl passes nothing to a constructor, and runs those of preloaded libraries first.
[[gnu::constructor]] void construct(int /*count*/, char** arguments, char** environment) {
  libc::is_musl() ? start_before_other_constructors() : start(arguments, environment);
}

[[gnu::destructor]] void finish() { note_process_end(); }

}  // namespace

void note_module_start(const void* address) {
  if (!has_started) return start_before_other_constructors();
  if (!is_recording() || find_permanent(reinterpret_cast<std::uintptr_t>(address))) return;
  const ErrnoKept kept;
  const link_map* module = libc::note_start(address);
  if (libc::find_threads()) {
    prepare_threads();
    claim_sample_signal();
  }
  look_up_all_hidden_functions();
  if (!module) return;
  const TracingSetUp set_up;
  bind_to_hooks(*module);
  trace_linked_allocators_of(*module);
  save_if_fleeting(*module);
}

}  // namespace sonde::collector
