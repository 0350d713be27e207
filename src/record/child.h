#pragma once

#include <signal.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace sonde::record {

// The statuses of a command that cannot be run, as in `env`.
inline constexpr int kNotExecutable = 126;
inline constexpr int kNotFound = 127;

class CannotRun : public Error {
 public:
  CannotRun(const std::string& name, int error);
  int status() const { return status_; }

 private:
  int status_;
};

// The file that the command names. Throws CannotRun.
std::string find_command(const std::string& name);

// The settings that sonde was started with and changes for itself.
struct InheritedSignals {
  sigset_t mask;
  bool ignores_children;
};

// The process of the command.
class Child {
 public:
  struct End {
    int status;  // as a shell shows it
    std::int64_t cpu_ns;
    int signal = 0;  // that ended it
  };

  // The process waits before exec until start() is called.
  Child(const std::string& path, const std::vector<std::string>& command, char* const* environment,
        const InheritedSignals& signals);

  pid_t pid() const { return pid_; }
  // Throws CannotRun.
  void start();
  // The pid stays the child's until reap() is called.
  bool has_ended(bool wait = false) const;
  End reap() const;
  // The signal that has stopped it, or 0 if it runs.
  int stop_signal() const;

 private:
  std::string name_;
  pid_t pid_;
  Descriptor line_;  // a byte lets the child go on; it answers with errno if exec fails
};

}  // namespace sonde::record
