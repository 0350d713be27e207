#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/trace.h"

// What /proc tells of a thread or a process. All are empty once it is gone.
namespace sonde::record {

struct TaskStatus {
  std::uint32_t parent_pid = 0;
  std::uint32_t thread_count = 0;  // in its process
  bool is_exiting = false;
  bool is_runnable = false;        // or running
  std::int64_t cpu_ns = 0;         // in steps of a clock tick
  std::int64_t reaped_cpu_ns = 0;  // likewise, of the children that its process has waited for
  std::int64_t start_ns = 0;       // by CLOCK_BOOTTIME, rounded down to a tick
};

// All 0 also if the kernel keeps no such counts.
struct SchedulerCounts {
  std::int64_t running_ns = 0;
  std::int64_t ready_ns = 0;
  std::int64_t turns = 0;

  bool operator==(const SchedulerCounts&) const = default;
};

std::optional<TaskStatus> read_task_status(std::uint32_t pid, std::uint32_t tid);
SchedulerCounts read_scheduler_counts(std::uint32_t pid, std::uint32_t tid);
// Whether it has come to a CPU once more often than it has left one.
bool is_on_cpu(std::uint32_t pid, std::uint32_t tid);
// Whether any thread of the process has not begun to exit.
bool is_running(std::uint32_t pid);
std::vector<std::uint32_t> list_processes();
std::vector<std::uint32_t> list_threads(std::uint32_t pid);
std::vector<std::string> read_command(std::uint32_t pid);
// The numbers in a line such as `Uid:` of the status file.
std::vector<std::uint32_t> read_status_numbers(std::uint32_t pid, std::string_view name);
// Brings a snapshot's counts up to what the process has used. They never fall, although the kernel
// tells the context switches only of threads that still live.
void raise_to_usage(std::uint32_t pid, model::Snapshot& usage);

}  // namespace sonde::record
