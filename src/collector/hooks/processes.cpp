// The ways to copy and to end a process, other than fork and exit, which run our handlers anyway.

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include <cstdarg>

#include "collector/hooks/hook.h"
#include "collector/session.h"
#include "collector/thread.h"

SONDE_NEXT(_Fork)
SONDE_NEXT(clone)
SONDE_NEXT(_exit)

namespace sonde::collector {
namespace {

using CloneRoutine = int (*)(void*);

struct Call {
  CloneRoutine routine;
  void* argument;
};

int run_process(void* value) {
  const Call call = *static_cast<Call*>(value);
  restart_after_fork();
  const int status = call.routine(call.argument);
  note_process_end();
  return status;
}

int run_bare_thread(void* value) {
  Thread& thread = *static_cast<Thread*>(value);
  begin_bare_thread(thread);
  const int status = reinterpret_cast<CloneRoutine>(thread.routine)(thread.argument);
  end_bare_thread(thread);
  return status;
}

}  // namespace

SONDE_HOOK pid_t _Fork() noexcept {
  const pid_t pid = next__Fork()();
  if (pid == 0) restart_after_fork();
  return pid;
}

SONDE_HOOK int clone(CloneRoutine routine, void* stack, int flags, void* argument, ...) noexcept {
  va_list rest;
  va_start(rest, argument);
  void* parent_tid = va_arg(rest, void*);
  void* tls = va_arg(rest, void*);
  void* child_tid = va_arg(rest, void*);
  va_end(rest);
  const auto start = [&](CloneRoutine run, void* value) {
    return next_clone()(run, stack, flags, value, parent_tid, tls, child_tid);
  };

  if (!routine || !is_recording()) return start(routine, argument);
  if (!(flags & (CLONE_VM | CLONE_SETTLS))) {
    Call call = {routine, argument};
    return start(run_process, &call);
  }
  // Like that of vfork, the child of CLONE_VFORK only prepares an exec.
  Thread* thread = (flags & (CLONE_VM | CLONE_VFORK)) == CLONE_VM ? acquire_thread() : nullptr;
  if (!thread) return start(routine, argument);
  thread->routine = reinterpret_cast<void*>(routine);
  thread->argument = argument;
  const int result = start(run_bare_thread, thread);
  if (result < 0) release_thread(*thread);
  return result;
}

SONDE_HOOK void _exit(int status) {
  note_process_end();
  next__exit()(status);
  __builtin_unreachable();
}

SONDE_HOOK void _Exit(int status) noexcept { _exit(status); }

}  // namespace sonde::collector
