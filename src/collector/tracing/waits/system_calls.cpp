// The waits and the I/O that a program makes through syscall(). The locks of Rust and the futures
// of C++ sleep this way.

#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "collector/hooks/hook.h"
#include "collector/tracing.h"
#include "collector/tracing/waits/io.h"

SONDE_NEXT(syscall)

namespace sonde::collector {
namespace {

struct TracedSystemCall {
  enum Kind : std::uint8_t {
    kOpens,
    kCloses,
    kReads,
    kWrites,
    kUsesFile,
    kAccepts,
    kCopies,
    kSleeps,
    kPolls,
    kAwaitsChild,
    kWaits
  };

  long number;
  const char* name;
  Kind kind;
};

#define SONDE_TRACED(name, kind) \
  TracedSystemCall { SYS_##name, #name, TracedSystemCall::kind }
constexpr TracedSystemCall kTracedSystemCalls[] = {
    SONDE_TRACED(openat, kOpens),
    SONDE_TRACED(openat2, kOpens),
    SONDE_TRACED(close, kCloses),
    SONDE_TRACED(read, kReads),
    SONDE_TRACED(readv, kReads),
    SONDE_TRACED(pread64, kReads),
    SONDE_TRACED(preadv, kReads),
    SONDE_TRACED(preadv2, kReads),
    SONDE_TRACED(recvfrom, kReads),
    SONDE_TRACED(recvmsg, kReads),
    SONDE_TRACED(write, kWrites),
    SONDE_TRACED(writev, kWrites),
    SONDE_TRACED(pwrite64, kWrites),
    SONDE_TRACED(pwritev, kWrites),
    SONDE_TRACED(pwritev2, kWrites),
    SONDE_TRACED(sendto, kWrites),
    SONDE_TRACED(sendmsg, kWrites),
    SONDE_TRACED(fsync, kUsesFile),
    SONDE_TRACED(fdatasync, kUsesFile),
    SONDE_TRACED(syncfs, kUsesFile),
    SONDE_TRACED(accept4, kAccepts),
    SONDE_TRACED(copy_file_range, kCopies),
    SONDE_TRACED(splice, kCopies),
    SONDE_TRACED(nanosleep, kSleeps),
    SONDE_TRACED(clock_nanosleep, kSleeps),
    SONDE_TRACED(ppoll, kPolls),
    SONDE_TRACED(pselect6, kPolls),
    SONDE_TRACED(epoll_pwait, kPolls),
    SONDE_TRACED(epoll_pwait2, kPolls),
    SONDE_TRACED(wait4, kAwaitsChild),
    SONDE_TRACED(waitid, kAwaitsChild),
    SONDE_TRACED(io_getevents, kWaits),
    SONDE_TRACED(io_uring_enter, kWaits),
    SONDE_TRACED(rt_sigtimedwait, kWaits),
    SONDE_TRACED(flock, kWaits),
#if defined(SYS_open)
    SONDE_TRACED(open, kOpens),
    SONDE_TRACED(creat, kOpens),
    SONDE_TRACED(poll, kPolls),
    SONDE_TRACED(select, kPolls),
    SONDE_TRACED(epoll_wait, kPolls),
#endif
};
#undef SONDE_TRACED

template <typename Call>
std::optional<long> trace_futex(const SystemCallArguments& arguments, Call call) {
  // A mutex that is built on a futex holds this while it is taken and has waiters.
  constexpr std::uint32_t kContended = 2;
  if (!traces_locks()) return std::nullopt;
  const long command = arguments[1] & FUTEX_CMD_MASK;
  CallSubject subject = {
      .activity = wire::Activity::kFutex,
      .lock = reinterpret_cast<const void*>(static_cast<std::uintptr_t>(arguments[0])),
      .name = "futex",
      .flags = arguments[1] & FUTEX_PRIVATE_FLAG ? std::uint8_t{0}
                                                 : std::uint8_t{wire::CallStart::kIsShared}};
  if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI) {
    if (command == FUTEX_LOCK_PI || static_cast<std::uint32_t>(arguments[2]) == kContended)
      subject.flags |= wire::CallStart::kLooksLikeLock;
    return trace_call(subject, call, [](long result) {
      return CallEffect{.gave_up = result < 0 && result != -EAGAIN};
    });
  }
  if (waiters::may_have(subject.lock) || subject.flags != 0) send_wake(subject);
  return std::nullopt;
}

template <typename Call>
std::optional<long> trace_sleep(const char* name, wire::Activity activity, Call call) {
  if (!traces_waits()) return std::nullopt;
  return trace_call({.activity = activity, .name = name}, call, [&](long result) {
    return CallEffect{.gave_up = activity == wire::Activity::kPoll && result == 0};
  });
}

}  // namespace

std::optional<long> trace_system_call(long number, const SystemCallArguments& arguments) {
  const auto make = [&] { return call_through_libc(number, arguments); };
  const NextCall<decltype(make)> call = {make, reinterpret_cast<const void*>(next_syscall())};
  if (number == SYS_futex) return trace_futex(arguments, call);
  const auto found = std::ranges::find(kTracedSystemCalls, number, &TracedSystemCall::number);
  if (found == std::end(kTracedSystemCalls)) return std::nullopt;

  const IoTarget target = {static_cast<int>(arguments[0]), found->name};
  switch (found->kind) {
    case TracedSystemCall::kOpens:
      return trace_opening(found->name, call);
    case TracedSystemCall::kCloses:
      return trace_closing(target.descriptor, call);
    case TracedSystemCall::kReads: {
      const machine::Word flags = number == SYS_recvfrom  ? arguments[3]
                                  : number == SYS_recvmsg ? arguments[2]
                                                          : 0;
      return flags & MSG_PEEK ? trace_io(target, call) : trace_reading(target, call);
    }
    case TracedSystemCall::kWrites:
      return trace_writing(target, call);
    case TracedSystemCall::kAccepts:
      return trace_io(target.with(wire::CallStart::kAccepts), call);
    case TracedSystemCall::kUsesFile:
      return trace_io(target, call);
    case TracedSystemCall::kCopies:
      return trace_copying(target.descriptor, {static_cast<int>(arguments[2]), found->name}, call);
    case TracedSystemCall::kSleeps:
      return trace_sleep(found->name, wire::Activity::kSleep, call);
    case TracedSystemCall::kPolls:
      return trace_sleep(found->name, wire::Activity::kPoll, call);
    case TracedSystemCall::kAwaitsChild:
      return trace_sleep(found->name, wire::Activity::kChild, call);
    case TracedSystemCall::kWaits:
      break;
  }
  return trace_sleep(found->name, wire::Activity::kOtherWait, call);
}

}  // namespace sonde::collector
