#include "record/task_status.h"

#include <dirent.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/words.h"
#include "record/clock.h"
#include "record/procfs.h"

namespace sonde::record {
namespace {

// As proc_pid_stat(5) numbers them.
enum Field {
  kState = 3,
  kParent = 4,
  kFlags = 9,
  kMinorFaults = 10,
  kMajorFaults = 12,
  kUserTime = 14,
  kSystemTime = 15,
  kReapedUserTime = 16,
  kReapedSystemTime = 17,
  kThreads = 20,
  kStart = 22
};
constexpr std::int64_t kExitingFlag = 4;

constexpr auto to_number = [](std::string_view text) { return leading_number<std::int64_t>(text); };

// The numbers of a stat file from kState on, or none.
std::vector<std::int64_t> stat_numbers(std::string_view text) {
  // The name before the state may hold spaces and brackets.
  const std::size_t name_end = text.rfind(") ");
  if (name_end == std::string::npos) return {};
  std::vector<std::int64_t> numbers;
  for (const std::string_view field : split(text.substr(name_end + 2), ' '))
    numbers.push_back(to_number(field));
  if (numbers.size() <= kStart - kState) numbers.clear();
  return numbers;
}

struct Switches {
  std::int64_t voluntary;
  std::int64_t involuntary;
};

Switches read_switches(std::uint32_t pid, std::uint32_t tid) {
  const std::string status = read_task_file(pid, tid, "status");
  return {to_number(status_field(status, "voluntary_ctxt_switches:")),
          to_number(status_field(status, "nonvoluntary_ctxt_switches:"))};
}

std::vector<std::uint32_t> list_numbers(const std::string& path) {
  std::vector<std::uint32_t> numbers;
  if (DIR* folder = opendir(path.c_str())) {
    while (const dirent* entry = readdir(folder)) {
      if (const std::int64_t number = to_number(entry->d_name)) numbers.push_back(number);
    }
    closedir(folder);
  }
  return numbers;
}

}  // namespace

std::optional<TaskStatus> read_task_status(std::uint32_t pid, std::uint32_t tid) {
  const std::string stat = read_task_file(pid, tid, "stat");
  const std::vector<std::int64_t> numbers = stat_numbers(stat);
  if (numbers.empty()) return std::nullopt;
  const auto number = [&](Field field) { return numbers[field - kState]; };
  return TaskStatus{
      .parent_pid = static_cast<std::uint32_t>(number(kParent)),
      .thread_count = static_cast<std::uint32_t>(number(kThreads)),
      .is_exiting = (number(kFlags) & kExitingFlag) != 0,
      .is_runnable = stat.substr(stat.rfind(')')).starts_with(") R"),
      .cpu_ns = (number(kUserTime) + number(kSystemTime)) * tick_ns(),
      .reaped_cpu_ns = (number(kReapedUserTime) + number(kReapedSystemTime)) * tick_ns(),
      .start_ns = number(kStart) * tick_ns()};
}

SchedulerCounts read_scheduler_counts(std::uint32_t pid, std::uint32_t tid) {
  const std::string text = read_task_file(pid, tid, "schedstat");
  const std::vector<std::string_view> words = split(text, ' ');
  if (words.size() < 3) return {};
  return {to_number(words[0]), to_number(words[1]), to_number(words[2])};
}

bool is_on_cpu(std::uint32_t pid, std::uint32_t tid) {
  const std::int64_t turns = read_scheduler_counts(pid, tid).turns;
  const Switches switches = read_switches(pid, tid);
  return turns == switches.voluntary + switches.involuntary + 1;
}

bool is_running(std::uint32_t pid) {
  const std::optional<TaskStatus> main_thread = read_task_status(pid, pid);
  return main_thread && (!main_thread->is_exiting || main_thread->thread_count > 1);
}

std::vector<std::uint32_t> list_processes() { return list_numbers("/proc"); }

std::vector<std::uint32_t> list_threads(std::uint32_t pid) {
  return list_numbers(fmt::format("/proc/{}/task", pid));
}

std::vector<std::string> read_command(std::uint32_t pid) {
  std::string text = read_task_file(pid, pid, "cmdline");
  if (text.empty()) return {};
  if (text.ends_with('\0')) text.pop_back();
  const std::vector<std::string_view> words = split(text, '\0');
  return {words.begin(), words.end()};
}

std::vector<std::uint32_t> read_status_numbers(std::uint32_t pid, std::string_view name) {
  const std::string status = read_task_file(pid, pid, "status");
  std::vector<std::uint32_t> numbers;
  for (const std::string_view word : split(status_field(status, name), '\t')) {
    if (!word.empty()) numbers.push_back(to_number(word));
  }
  return numbers;
}

void raise_to_usage(std::uint32_t pid, model::Snapshot& usage) {
  constexpr std::int64_t kBlockBytes = 512;
  const std::vector<std::int64_t> numbers = stat_numbers(read_process_file(pid, "stat"));
  if (numbers.empty()) return;
  const auto raise = []<typename Count>(Count& count, std::int64_t value) {
    count = std::max(count, static_cast<Count>(value));
  };
  raise(usage.user_ns, numbers[kUserTime - kState] * tick_ns());
  raise(usage.system_ns, numbers[kSystemTime - kState] * tick_ns());
  raise(usage.minor_faults, numbers[kMinorFaults - kState]);
  raise(usage.major_faults, numbers[kMajorFaults - kState]);

  const std::string io = read_process_file(pid, "io");
  raise(usage.blocks_in, to_number(status_field(io, "read_bytes:")) / kBlockBytes);
  raise(usage.blocks_out, to_number(status_field(io, "write_bytes:")) / kBlockBytes);

  std::int64_t voluntary = 0;
  std::int64_t involuntary = 0;
  for (const std::uint32_t tid : list_threads(pid)) {
    const Switches switches = read_switches(pid, tid);
    voluntary += switches.voluntary;
    involuntary += switches.involuntary;
  }
  raise(usage.voluntary_switches, voluntary);
  raise(usage.involuntary_switches, involuntary);
}

}  // namespace sonde::record
