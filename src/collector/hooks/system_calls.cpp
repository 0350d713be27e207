// syscall and prctl, through which a program can do behind libc's back what the other hooks watch.

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <optional>

#include "collector/control.h"
#include "collector/debuggers.h"
#include "collector/dispatch.h"
#include "collector/elf_image.h"
#include "collector/hooks/hook.h"
#include "collector/launch.h"
#include "collector/libc/musl.h"
#include "collector/memory_locks.h"
#include "collector/program_signals.h"
#include "collector/safe_read.h"
#include "collector/sandbox.h"
#include "collector/session.h"
#include "collector/signal_queue.h"
#include "collector/signal_stack.h"
#include "collector/tracing.h"

SONDE_NEXT(prctl)
SONDE_NEXT(syscall)

// The linker's name for the end of the collector's code.
extern "C" [[gnu::visibility("hidden")]] const char _etext[];

namespace sonde::collector {
namespace {

using machine::Word;
using Arguments = SystemCallArguments;

Arguments take_arguments(va_list list) {
  Arguments arguments;
  for (Word& argument : arguments) argument = va_arg(list, Word);
  return arguments;
}

template <typename Type>
Type* pointer(Word argument) {
  return reinterpret_cast<Type*>(static_cast<std::uintptr_t>(argument));
}

long exec(long number, Arguments arguments, int folder, int path_index) {
  Word& environment = arguments[path_index + 2];
  const Launch launch(folder, pointer<char>(arguments[path_index]), Launch::Search::kNo,
                      pointer<char* const>(arguments[path_index + 1]),
                      pointer<char* const>(environment));
  return launch.replace_process([&](char* const* changed) {
    environment = as_argument(changed);
    return call_through_libc(number, arguments);
  });
}

long copy_process(long number, const Arguments& arguments, std::uint64_t flags) {
  const long pid = call_through_libc(number, arguments);
  if (pid != 0 || (flags & (CLONE_VM | CLONE_SETTLS))) return pid;
  if (flags & CLONE_CLEAR_SIGHAND) install_handlers_again();
  restart_after_fork();
  return 0;
}

void watch_seccomp(long mode, Word filter) {
  if (mode == SECCOMP_MODE_STRICT) prepare_for_sandbox();
  if (mode == SECCOMP_MODE_FILTER) prepare_for_filter(pointer<sock_fprog>(filter));
}

void watch_prctl(long option, Word first, Word second, Word third) {
  if (option == PR_SET_SECCOMP) watch_seccomp(first, second);
  if (option == PR_SET_SYSCALL_USER_DISPATCH) prepare_for_dispatch(first, second, third);
  // The vDSO's clock reads the time stamp counter, which would then fault.
  if (option == PR_SET_TSC && first == PR_TSC_SIGSEGV) forget_vdso_clock();
}

// io_uring does the kernel's deferred work while it waits, and so raises a timer's signal there.
// The wait would end with EINTR.
std::optional<long> wait_in_ring(const Arguments& arguments) {
  const bool waits = static_cast<unsigned>(arguments[2]) != 0;
  if (!waits || !is_recording()) return std::nullopt;
  change_signal_mask(SIG_BLOCK, mask_of(libc::sample_signal()));
  const std::optional<long> traced = trace_system_call(SYS_io_uring_enter, arguments);
  const long result = traced ? *traced : call_through_libc(SYS_io_uring_enter, arguments);
  if (!session.is_withdrawn) change_signal_mask(SIG_UNBLOCK, mask_of(libc::sample_signal()));
  return result;
}

// Acts before a call that then goes ahead unchanged.
void watch(long number, const Arguments& a) {
  switch (number) {
    case SYS_exit_group:
      return note_process_end();
    case SYS_prctl:
      return watch_prctl(a[0], a[1], a[2], a[3]);
    case SYS_seccomp:
      if (a[0] == SECCOMP_SET_MODE_FILTER) watch_seccomp(SECCOMP_MODE_FILTER, a[2]);
      // With flags it is invalid, and only asks whether there is seccomp.
      if (a[0] == SECCOMP_SET_MODE_STRICT && a[1] == 0) watch_seccomp(SECCOMP_MODE_STRICT, 0);
      return;
    case SYS_ptrace:
      return prepare_for_ptrace(a[0], static_cast<pid_t>(a[1]));
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_timer_create:
      return note_queued_signal();
    case SYS_setrlimit:
      return watch_limit(static_cast<int>(a[0]), pointer<void>(a[1]));
    case SYS_prlimit64:
      return watch_limit(static_cast<int>(a[1]), pointer<void>(a[2]));
    default:
      return;
  }
}

// Makes a call that the collector has a part in. Returns nothing for any other.
std::optional<long> take_over(long number, const Arguments& a) {
  switch (number) {
    case SYS_execve:
      return exec(number, a, AT_FDCWD, 0);
    case SYS_execveat:
      return exec(number, a, static_cast<int>(a[0]), 1);
#if defined(SYS_fork)
    case SYS_fork:
      return copy_process(number, a, 0);
#endif
    case SYS_clone:
      return copy_process(number, a, static_cast<std::uint32_t>(a[0]));
    case SYS_clone3: {
      const auto* flags = pointer<std::uint64_t>(a[0]);  // the first field of clone_args
      return copy_process(number, a, is_argument_readable(flags) ? *flags : 0);
    }
    case SYS_rt_sigaction:
      return change_action_directly(static_cast<int>(a[0]), pointer<KernelAction>(a[1]),
                                    pointer<KernelAction>(a[2]), a[3]);
    case SYS_rt_sigprocmask:
      return change_mask_directly(static_cast<int>(a[0]), pointer<SignalMask>(a[1]),
                                  pointer<SignalMask>(a[2]), a[3]);
    case SYS_sigaltstack:
      return change_signal_stack(pointer<stack_t>(a[0]), pointer<stack_t>(a[1]));
    case SYS_io_uring_enter:
      return wait_in_ring(a);
    case SYS_mlockall:
      return lock_all_memory(static_cast<int>(a[0]));
    case SYS_munlockall:
      return unlock_all_memory();
    default:
      return trace_system_call(number, a);
  }
}

}  // namespace

// A filter or Syscall User Dispatch may go by where a call comes from.
long call_through_libc(long number, const SystemCallArguments& a) {
  const long result = next_syscall()(number, a[0], a[1], a[2], a[3], a[4], a[5]);
  return result == -1 ? -errno : result;
}

SONDE_HOOK long syscall(long number, ...) noexcept {
  va_list list;
  va_start(list, number);
  const Arguments a = take_arguments(list);
  va_end(list);
  // A sanitizer may call this before anything could be looked up.
  if (!next_entry_syscall.address)
    return with_errno(kernel(number, a[0], a[1], a[2], a[3], a[4], a[5]));
  // The collector reads the file of each program that is started, and that is not the program's
  // I/O.
  const void* caller = __builtin_return_address(0);
  const bool is_own_call = caller >= __ehdr_start && caller < _etext;
  if (session.image != 0 && !is_own_call) {
    if (const std::optional<long> result = take_over(number, a)) return with_errno(*result);
    watch(number, a);
  }
  return next_syscall()(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

SONDE_HOOK int prctl(int option, ...) noexcept {
  va_list list;
  va_start(list, option);
  const Arguments a = take_arguments(list);
  va_end(list);
  if (obey_request(option, a[0], a[1])) return 0;
  watch_prctl(option, a[0], a[1], a[2]);
  return next_prctl()(option, a[0], a[1], a[2], a[3]);
}

}  // namespace sonde::collector
