#include "record/task_status.h"

#include <dirent.h>
#include <fmt/core.h>
#include <unistd.h>

#include <charconv>

#include "base/text.h"
#include "record/clock.h"
#include "record/procfs.h"

namespace sonde::record {
namespace {

// As proc_pid_stat(5) numbers them.
enum Field { kState = 3, kParent = 4, kFlags = 9, kSystemTime = 15, kThreads = 20, kStart = 22 };
constexpr std::int64_t kExitingFlag = 4;

std::int64_t to_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

std::optional<TaskStatus> read_task_status(std::uint32_t pid, std::uint32_t tid) {
  const std::string text = read_task_file(pid, tid, "stat");
  // The name before the state may hold spaces and brackets.
  const std::size_t name_end = text.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  const auto fields = split(std::string_view(text).substr(name_end + 2), ' ');
  if (fields.size() <= kStart - kState) return std::nullopt;
  const auto number = [&](Field field) { return to_number(fields[field - kState]); };
  const std::int64_t tick_ns = kSecond / sysconf(_SC_CLK_TCK);
  return TaskStatus{.parent_pid = static_cast<std::uint32_t>(number(kParent)),
                    .thread_count = static_cast<std::uint32_t>(number(kThreads)),
                    .is_exiting = (number(kFlags) & kExitingFlag) != 0,
                    .system_ns = number(kSystemTime) * tick_ns,
                    .start_ns = number(kStart) * tick_ns};
}

bool is_running(std::uint32_t pid) {
  const std::optional<TaskStatus> main_thread = read_task_status(pid, pid);
  return main_thread && (!main_thread->is_exiting || main_thread->thread_count > 1);
}

std::vector<std::uint32_t> list_threads(std::uint32_t pid) {
  std::vector<std::uint32_t> threads;
  if (DIR* folder = opendir(fmt::format("/proc/{}/task", pid).c_str())) {
    while (const dirent* entry = readdir(folder)) {
      if (const std::int64_t tid = to_number(entry->d_name)) threads.push_back(tid);
    }
    closedir(folder);
  }
  return threads;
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

}  // namespace sonde::record
