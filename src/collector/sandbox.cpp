#include "collector/sandbox.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "collector/filter_verdict.h"
#include "collector/own_memory.h"
#include "collector/safe_read.h"
#include "collector/session.h"
#include "collector/wine/wine.h"
#include "collector/withdrawal.h"

namespace sonde::collector {
namespace {

constexpr std::nullopt_t kAny = std::nullopt;

// These tables hold every system call that the collector makes on its own account. A filter lasts
// through exec, so they include those of the start-up.
constexpr SystemCall kEssentialCalls[] = {
    {SYS_clock_gettime, {CLOCK_MONOTONIC}},
    {SYS_clock_gettime, {kThreadCpu}},
    {SYS_clock_gettime, {kThreadTicks}},
    {SYS_clock_gettime, {kThreadUserTicks}},
    {SYS_close},
    {SYS_faccessat, {AT_FDCWD, kAny, X_OK}},
    {SYS_futex, {kAny, FUTEX_WAIT}},
    {SYS_futex, {kAny, FUTEX_WAKE}},
    {SYS_getpid},
    {SYS_gettid},
    {machine::kMmapCall, {0, kAny, PROT_READ | PROT_WRITE, kOwnMappingFlags}},
    {SYS_munmap},
    {SYS_nanosleep},
    {SYS_openat, {kAny, kAny, O_RDONLY | O_CLOEXEC}},
    // NOLINTNEXTLINE(misc-redundant-expression): O_LARGEFILE is 0 on 64-bit ABIs
    {SYS_openat, {kAny, kAny, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_LARGEFILE}},
    {SYS_pread64},
    {SYS_read},
    {SYS_rt_sigaction},
    {SYS_rt_sigprocmask},
    {SYS_rt_sigreturn},
    {SYS_shmat, {kAny, 0, 0}},
    {SYS_sigaltstack},
    {SYS_statx},
    {SYS_timer_create},
    {SYS_timer_delete},
    {SYS_timer_settime},
#if defined(SYS_getuid32)
    {SYS_getuid32},
    {SYS_geteuid32},
    {SYS_getgid32},
    {SYS_getegid32},
#else
    {SYS_getuid},
    {SYS_geteuid},
    {SYS_getgid},
    {SYS_getegid},
#endif
};

// The collector does without these if they fail.
constexpr SystemCall kOptionalCalls[] = {
    {machine::kFcntlCall, {kAny, F_GETOWN_EX}},
    {SYS_clock_gettime, {CLOCK_REALTIME}},
    {SYS_fgetxattr},
    {SYS_getcpu},
    {SYS_getcwd},
    {SYS_getppid},
    {SYS_mprotect, {kAny, kAny, PROT_READ}},
    {SYS_mprotect, {kAny, kAny, PROT_READ | PROT_WRITE}},
    {SYS_prctl, {PR_GET_NAME}},
    {SYS_prlimit64, {0, kAny, 0}},
    {SYS_process_vm_readv},
    {SYS_readlinkat},
    {SYS_shmctl, {kAny, IPC_STAT}},
    {SYS_shmdt},
    {SYS_tgkill},
};

// What --heap adds, to find and redirect an allocator that is linked into a program.
constexpr SystemCall kHeapCalls[] = {
    {SYS_getrusage}, {SYS_lseek}, {machine::kMmapCall}, {SYS_mprotect}};

// What --io adds, to name descriptors.
constexpr SystemCall kIoCalls[] = {{SYS_getsockopt}, {SYS_getsockname}, {SYS_getpeername}};

// What --heap and --locks add, to find functions and to give them detours.
constexpr SystemCall kDetourCalls[] = {
    {SYS_lseek},
    {machine::kMmapCall, {0, kAny, PROT_READ, MAP_PRIVATE}},
    {machine::kMmapCall, {kAny, kAny, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS}},
    {SYS_mprotect, {kAny, kAny, PROT_READ | PROT_EXEC}},
    {SYS_mprotect, {kAny, kAny, PROT_READ | PROT_WRITE | PROT_EXEC}}};

// What stands in for the program's mlockall.
constexpr SystemCall kLockingCalls[] = {
    {SYS_mlock2}, {SYS_munlock}, {SYS_munlockall}, {SYS_mremap}};

bool leaves_room_for_collector(const sock_fprog& filter) {
  const auto allows = [&](std::span<const SystemCall> calls, Verdict worst) {
    return std::ranges::all_of(
        calls, [&](const SystemCall& call) { return worst_verdict(filter, call) <= worst; });
  };
  const bool may_lock =
      is_future_locking() || worst_verdict(filter, {SYS_mlockall}) == Verdict::kAllowed;
#if defined(SYS_arch_prctl)
#if defined(__i386__)
  constexpr SystemCall finding_teb = {SYS_get_thread_area};
#else
  constexpr SystemCall finding_teb = {SYS_arch_prctl};
#endif
  if (wine::presence == wine::Presence::kSupported &&
      worst_verdict(filter, finding_teb) != Verdict::kAllowed) {
    return false;
  }
#endif
  return allows(kEssentialCalls, Verdict::kAllowed) && allows(kOptionalCalls, Verdict::kFails) &&
         (!session.settings.tracing.heap || allows(kHeapCalls, Verdict::kFails)) &&
         (!(session.settings.tracing.io || session.settings.tracing.wall) ||
          allows(kIoCalls, Verdict::kFails)) &&
         (!(session.settings.tracing.heap || session.settings.tracing.locks) ||
          allows(kDetourCalls, Verdict::kFails)) &&
         (!may_lock || allows(kLockingCalls, Verdict::kAllowed));
}

}  // namespace

void prepare_for_filter(const sock_fprog* filter) {
  if (session.image == 0 || session.is_sandboxed) return;
  // The kernel will refuse a filter that it cannot read. Programs ask so whether there is seccomp.
  const bool is_valid = is_argument_readable(filter) && filter->len > 0 &&
                        is_argument_readable(filter->filter, filter->len * sizeof(sock_filter));
  if (is_valid && !leaves_room_for_collector(*filter)) prepare_for_sandbox();
}

void prepare_for_sandbox() {
  withdraw(wire::Obstacle::kSandbox);
  session.is_sandboxed = true;
}

}  // namespace sonde::collector
