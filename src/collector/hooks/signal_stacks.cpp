// The kernel knows one alternate stack for a thread, and that is ours: the program's may be too
// small for a second frame, or long freed. So a handler that asks for SA_ONSTACK is entered through
// a relay, which moves the signal frame to where the kernel would have put it.

#include <signal.h>

#include <iterator>

#include "collector/hooks/hook.h"
#include "collector/session.h"
#include "collector/thread.h"

SONDE_NEXT(sigaction)
SONDE_NEXT(sigaltstack)
SONDE_NEXT(signal)
SONDE_NEXT(sysv_signal)

namespace sonde::collector {
namespace {

constexpr int kAutoDisarm = static_cast<int>(1U << 31);  // SS_AUTODISARM
constexpr stack_t kNoStack = {.ss_flags = SS_DISABLE};

struct RelayedAction {
  machine::SignalHandler handler;
  SignalMask mask;
  int flags;
};
RelayedAction relayed[NSIG];

SignalMask to_mask(const sigset_t& set) {
  SignalMask mask = 0;
  __builtin_memcpy(&mask, &set, sizeof mask);
  return mask;
}

void set_mask(sigset_t& set, SignalMask mask) { __builtin_memcpy(&set, &mask, sizeof mask); }

std::uintptr_t top_of(const stack_t& stack) {
  return reinterpret_cast<std::uintptr_t>(stack.ss_sp) + stack.ss_size;
}

bool is_in_use(const stack_t& stack, std::uintptr_t stack_pointer) {
  return !(stack.ss_flags & kAutoDisarm) && top_of(stack) - stack_pointer < stack.ss_size;
}

void run_handler(int signal, siginfo_t* info, void* context) {
  const RelayedAction& action = relayed[signal];
  const machine::SignalHandler handler = action.handler;
  const SignalMask own = action.flags & SA_NODEFER ? 0 : mask_of(signal);
  const SignalMask mask =
      to_mask(static_cast<ucontext_t*>(context)->uc_sigmask) | action.mask | own;
  change_signal_mask(SIG_SETMASK, mask & ~mask_of(wire::kSampleSignal));
  handler(signal, info, context);
}

void run_handler_disarmed(int signal, siginfo_t* info, void* context) {
  const stack_t armed = current_thread->program_signal_stack;
  current_thread->program_signal_stack = kNoStack;
  run_handler(signal, info, context);
  current_thread->program_signal_stack = armed;
}

// All signals are blocked here.
void relay(int signal, siginfo_t* info, void* context) {
  Thread* thread = current_thread;
  char* frame = machine::signal_frame(info, context);
  const auto start = reinterpret_cast<std::uintptr_t>(frame);
  const std::uintptr_t interrupted =
      machine::register_of(*static_cast<ucontext_t*>(context), machine::kIsa.stack_pointer);
  const void* return_address = __builtin_return_address(0);
  // A sanitizer may stand between the kernel and us.
  const bool is_fresh_from_kernel = thread && thread->is_on_signal_stack(start) &&
                                    !thread->is_on_signal_stack(interrupted) &&
                                    machine::is_entered_by_kernel(frame, return_address);
  if (!is_fresh_from_kernel) return run_handler(signal, info, context);

  const stack_t& theirs = thread->program_signal_stack;
  const bool switches = theirs.ss_size != 0 && !is_in_use(theirs, interrupted);
  const std::uintptr_t top = (switches ? top_of(theirs) : interrupted - machine::kRedZone) &
                             -machine::kSignalFrameAlignment;
  const std::size_t size = std::end(thread->signal_stack) - frame;
  if (switches && size > theirs.ss_size) return run_handler(signal, info, context);

  const std::uintptr_t distance = top - size - start;
  const auto moved = [distance]<typename Part>(Part* part) {
    return reinterpret_cast<Part*>(reinterpret_cast<std::uintptr_t>(part) + distance);
  };
  __builtin_memcpy(moved(frame), frame, size);
  machine::rebase_signal_frame(*static_cast<ucontext_t*>(moved(context)), distance);
  machine::sonde_enter_handler(signal, moved(info), moved(context), moved(frame),
                               theirs.ss_flags & kAutoDisarm ? run_handler_disarmed : run_handler,
                               return_address);
}

bool needs_relay(int signal, const struct sigaction* action) {
  return session.arena.header && signal > 0 && signal < NSIG && action &&
         (action->sa_flags & SA_ONSTACK) && action->sa_handler != SIG_DFL &&
         action->sa_handler != SIG_IGN && action->sa_sigaction != relay;
}

sighandler_t as_program_sees_it(int signal, sighandler_t handler) {
  struct sigaction action{};  // whose two kinds of handler share their place
  action.sa_handler = handler;
  if (action.sa_sigaction == relay) action.sa_sigaction = relayed[signal].handler;
  return action.sa_handler;
}

int refuse(int error) {
  errno = error;
  return -1;
}

}  // namespace

SONDE_HOOK int sigaction(int signal, const struct sigaction* action,
                         struct sigaction* old) noexcept {
  const RelayedAction before = signal > 0 && signal < NSIG ? relayed[signal] : RelayedAction{};
  struct sigaction changed;
  if (needs_relay(signal, action)) {
    const SignalMask unblockable = mask_of(SIGKILL) | mask_of(SIGSTOP);
    relayed[signal] = {action->sa_sigaction, to_mask(action->sa_mask) & ~unblockable,
                       action->sa_flags};
    changed = *action;
    changed.sa_sigaction = relay;
    changed.sa_flags |= SA_SIGINFO;
    set_mask(changed.sa_mask, kAllSignals);
    action = &changed;
  }
  const int result = next_sigaction()(signal, action, old);
  if (result == 0 && old && old->sa_sigaction == relay) {
    old->sa_sigaction = before.handler;
    old->sa_flags &= before.flags | ~SA_SIGINFO;
    set_mask(old->sa_mask, before.mask);
  }
  return result;
}

SONDE_HOOK sighandler_t signal(int number, sighandler_t handler) noexcept {
  return as_program_sees_it(number, next_signal()(number, handler));
}

SONDE_HOOK sighandler_t sysv_signal(int number, sighandler_t handler) noexcept {
  return as_program_sees_it(number, next_sysv_signal()(number, handler));
}

// What `signal` is in a program that asks for strict ISO C.
SONDE_HOOK sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return as_program_sees_it(number, next_sysv_signal()(number, handler));
}

SONDE_HOOK int sigaltstack(const stack_t* wanted, stack_t* old) noexcept {
  Thread* thread = current_thread;
  const bool is_ours = thread && (session.is_sandboxed ||
                                  thread->tid == static_cast<std::uint32_t>(kernel(SYS_gettid)));
  if (!is_ours) return next_sigaltstack()(wanted, old);

  stack_t before = thread->program_signal_stack;
  const bool in_use = is_in_use(before, reinterpret_cast<std::uintptr_t>(&before));
  if (wanted) {
    const int mode = wanted->ss_flags & ~kAutoDisarm;
    if (in_use) return refuse(EPERM);
    if (mode != 0 && mode != SS_DISABLE && mode != SS_ONSTACK) return refuse(EINVAL);
    if (mode != SS_DISABLE && wanted->ss_size < machine::kSmallestSignalStack)
      return refuse(ENOMEM);
    thread->program_signal_stack =
        mode == SS_DISABLE
            ? kNoStack
            : stack_t{wanted->ss_sp, wanted->ss_flags & kAutoDisarm, wanted->ss_size};
  }
  if (in_use) before.ss_flags |= SS_ONSTACK;
  if (old) *old = before;
  return 0;
}

}  // namespace sonde::collector
