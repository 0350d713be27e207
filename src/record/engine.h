#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

namespace sonde::record {

// A source of samples. It fills a Recording.
class Engine {
 public:
  virtual ~Engine() = default;

  // What the command starts with.
  virtual char* const* environment() = 0;
  // The command's process exists, and calls exec when this returns.
  virtual void prepare_child(pid_t pid) = 0;

  // Sleeps until there is work, wake() is called, or the time is over; then takes in what came.
  virtual void collect(std::int64_t timeout_ns) = 0;
  // Any thread may call this.
  virtual void wake() = 0;
  // Puts all that was collected into the profile, which is about to be written.
  virtual void flush() = 0;
  // Stops sampling and completes the profile. If the command has ended, `waited_cpu_ns` is the
  // kernel's count for it and for the descendants that were waited for.
  virtual void finish(std::optional<std::int64_t> waited_cpu_ns) = 0;
};

}  // namespace sonde::record
