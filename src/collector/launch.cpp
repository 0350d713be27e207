#include "collector/launch.h"

#include <fcntl.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "collector/debuggers.h"
#include "collector/hooks/hook.h"
#include "collector/libc/musl.h"
#include "collector/safe_read.h"
#include "collector/session.h"
#include "collector/thread.h"
#include "collector/tracing.h"
#include "inject/emulator.h"

namespace sonde::collector {
namespace {

using inject::Injection;

struct Workspace {
  char path[PATH_MAX];
  alignas(Injection) char injection[sizeof(Injection)];
  // The environment follows.
};

// If not, the kernel will refuse the exec.
bool are_readable(const char* path, char* const* arguments, char* const* environment) {
  return is_argument_readable(path) && (!arguments || is_argument_readable(arguments)) &&
         (!environment || is_argument_readable(environment));
}

bool can_reach_arena() {
  char status[2 * sizeof(shmid_ds)];
  return kernel(SYS_shmctl, session.ticket.arena_id, IPC_STAT, status) == 0;
}

}  // namespace

Launch::Launch(int folder, const char* path, Search search, char* const* arguments,
               char* const* environment)
    : given_environment_(environment), environment_(environment) {
  if (!is_recording() || !are_readable(path, arguments, environment)) return;
  const ErrnoKept kept;
  // Memory mapped in the child of a vfork stays with the parent, so the thread keeps it for reuse.
  Scratch& scratch = current_thread ? current_thread->scratch : own_scratch_;
  void* memory = scratch.reserve(sizeof(Workspace) + Injection::memory_needed(environment));
  if (!memory) return;
  auto* workspace = static_cast<Workspace*>(memory);

  if (search == Search::kInPath) {
    if (!inject::search_path(path, inject::find_variable(environ, "PATH"), workspace->path)) return;
    path = workspace->path;
  } else if (*path == 0) {
    path = (inject::Text(workspace->path, PATH_MAX) << "/proc/self/fd/").number(folder).c_str();
  }
  const inject::Program program =
      inject::inspect_command(folder, path, arguments, session.ticket.host);
  if (program.obstacle == wire::Obstacle::kMissing) return;

  path_ = path;
  note_spawn();
  const auto* injection = new (workspace->injection)
      Injection(program, environment, session.settings.collector_folder, session.ticket);
  obstacle_ = can_reach_arena() ? injection->obstacle() : wire::Obstacle::kNoArena;
  if (obstacle_ == wire::Obstacle::kNone && is_traced()) obstacle_ = wire::Obstacle::kTraced;
  if (obstacle_ == wire::Obstacle::kNone) environment_ = injection->environment(workspace + 1);
}

Launch::~Launch() {
  if (own_scratch_.memory) unmap_memory(own_scratch_.memory, own_scratch_.size);
}

char* const* Launch::environment() const {
  return session.settings.leaves_children ? given_environment_ : environment_;
}

// The child of a vfork still shares its parent's session.
bool Launch::is_child_left_alone() {
  return is_recording() && session.settings.leaves_children &&
         static_cast<std::uint32_t>(kernel(SYS_getpid)) != session.pid;
}

void Launch::announce_child(std::uint32_t pid) const {
  if (!path_ || session.settings.leaves_children) return;
  announce({.pid = pid});
  // The child runs already, and is not sampled until the recorder has handed it over.
  if (obstacle_ != wire::Obstacle::kNone) wake_recorder();
}

void Launch::announce_exec() const {
  if (!path_) return;
  // A sample that was still pending would end the new program.
  change_signal_mask(SIG_UNBLOCK, mask_of(libc::sample_signal()));
  announce({.cpu_ns = read_cpu_clock(kThreadCpu),
            .ticks = read_ticks(),
            .pid = static_cast<std::uint32_t>(kernel(SYS_getpid)),
            .tid = static_cast<std::uint32_t>(kernel(SYS_gettid))});
  // The kernel engine takes over at the exec, if the recorder has had time to prepare it.
  if (obstacle_ != wire::Obstacle::kNone) wait_for_reading();
}

void Launch::announce_failure() const {
  if (!path_) return;
  announce_alone(wire::LaunchFailed{.pid = static_cast<std::uint32_t>(kernel(SYS_getpid))});
  if (obstacle_ != wire::Obstacle::kNone) wait_for_reading();
}

void Launch::announce(wire::Launch record) const {
  record.image = session.image;
  record.obstacle = obstacle_;
  announce_alone(record, path_,
                 std::min(std::string_view(path_).size(), wire::kMaxTail<wire::Launch>));
}

}  // namespace sonde::collector
