#include "record/child.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/durations.h"
#include "base/text.h"
#include "inject/program.h"
#include "record/clock.h"
#include "record/command.h"

namespace sonde::record {
namespace {

constexpr int kSignalStatus = 128;

std::string explain_refused_format(const std::string& path) {
  if (inject::is_windows_program(path.c_str()))
    return fmt::format("it is a Windows program; record it as: wine {}", path);
  const wire::Abi abi = inject::inspect(AT_FDCWD, path.c_str()).abi;
  const wire::AbiTraits traits = traits_of(abi);
  if (is_foreign(abi, wire::kOwnAbi) && !traits.emulator.empty()) {
    return fmt::format(
        "it is a program for {}; on this CPU, record it as: {} -L /usr/{}-linux-gnu {}",
        traits.name, traits.emulator, traits.cpu, path);
  }
  if (abi == wire::Abi::kX32 && !is_foreign(abi, wire::kOwnAbi)) {
    return "it is an x32 program, which this kernel does not run; that takes CONFIG_X86_X32_ABI, "
           "and on Debian the boot option syscall.x32=y";
  }
  return "it is damaged, or is for a CPU or ABI that this kernel does not run";
}

std::string explain(const std::string& name, int error) {
  if (error == ENOEXEC) return explain_refused_format(find_command(name));
  struct stat status{};
  const bool exists = stat(name.c_str(), &status) == 0;
  const bool is_path = name.find('/') != std::string::npos;
  if (error == ENOENT && !is_path) {
    return exists ? fmt::format("it is not in PATH; for the file in this folder, write ./{}", name)
                  : "it is not in PATH; check the name, or give its path";
  }
  if (error == ENOENT && exists) {
    return "its interpreter or loader is missing; check its #! line (also for Windows line "
           "endings), or install the C library for its ABI";
  }
  if (error == ENOENT) return "there is no such file; check the path";
  if (exists && S_ISDIR(status.st_mode)) return "it is a folder; name a program";
  if (error == EACCES && inject::is_windows_program(name.c_str()))
    return explain_refused_format(name);
  if (error == EACCES) return "it is not executable; check its permissions (chmod +x)";
  return errno_text(error);
}

std::int64_t cpu_ns_of(const rusage& usage) {
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * kSecond +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * kMicrosecond;
}

}  // namespace

CannotRun::CannotRun(const std::string& name, int error)
    : Error("cannot run {}: {}", name, explain(name, error)),
      status_(error == ENOENT ? kNotFound : kNotExecutable) {}

std::string find_command(const std::string& name) {
  const char* folders = std::getenv("PATH");
  char path[PATH_MAX];
  if (!inject::search_path(name, folders, path)) {
    for (const std::string_view folder : split(folders ? folders : "", ':')) {
      const bool is_there = access(fmt::format("{}/{}", folder, name).c_str(), F_OK) == 0;
      if (is_there && !name.empty()) throw CannotRun(name, EACCES);
    }
    throw CannotRun(name, ENOENT);
  }
  if (access(path, X_OK) != 0) throw CannotRun(name, errno);
  return path;
}

Child::Child(const std::string& path, const std::vector<std::string>& command,
             char* const* environment, const InheritedSignals& signals)
    : name_(command.front()) {
  const std::vector<char*> arguments = to_arguments(command);

  const bool is_binary = inject::is_elf(path.c_str()) || inject::is_windows_program(path.c_str());

  int ends[2];
  pid_ = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  if (pid_ < 0) {
    throw Error("cannot start a process for {}: {}", name_, errno_text(errno));
  }
  line_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  if (pid_ > 0) return;

  line_ = Descriptor();
  char go = 0;
  if (read(far_end.get(), &go, 1) == 1) {
    if (signals.ignores_children) signal(SIGCHLD, SIG_IGN);
    sigprocmask(SIG_SETMASK, &signals.mask, nullptr);
    // The path has a slash, so execvpe searches nothing. It gives the shell whatever the kernel
    // refuses, which suits only a script that has no #! line.
    (is_binary ? execve : execvpe)(path.c_str(), arguments.data(), environment);
    const int error = errno;
    send(far_end.get(), &error, sizeof error, MSG_NOSIGNAL);
  }
  _exit(kNotFound);
}

void Child::start() {
  int error = 0;
  send(line_.get(), "", 1, MSG_NOSIGNAL);
  const ssize_t answered = TEMP_FAILURE_RETRY(read(line_.get(), &error, sizeof error));
  line_ = Descriptor();
  if (answered <= 0) return;
  reap();
  throw CannotRun(name_, error);
}

bool Child::has_ended(bool wait) const {
  siginfo_t info{};
  const int flags = WEXITED | WNOWAIT | (wait ? 0 : WNOHANG);
  return TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &info, flags)) != 0 || info.si_pid != 0;
}

Child::End Child::reap() const {
  int status = 0;
  rusage usage{};
  TEMP_FAILURE_RETRY(wait4(pid_, &status, 0, &usage));
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {signal != 0 ? kSignalStatus + signal : WEXITSTATUS(status), cpu_ns_of(usage), signal};
}

int Child::stop_signal() const {
  siginfo_t info{};
  waitid(P_PID, pid_, &info, WSTOPPED | WNOHANG | WNOWAIT);
  return info.si_code == CLD_STOPPED ? info.si_status : 0;
}

}  // namespace sonde::record
