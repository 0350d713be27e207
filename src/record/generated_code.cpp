#include "record/generated_code.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/durations.h"
#include "base/error.h"
#include "record/clock.h"
#include "record/perf_map.h"
#include "record/task_status.h"

namespace sonde::record {
namespace {

constexpr std::int64_t kLargestMap = std::int64_t{1} << 30;
// The times of files come from a clock that lags by up to a tick.
constexpr std::int64_t kFileClockLag = 20 * kMillisecond;
// Fewer addresses than this are a trampoline or two, or the last steps of broken walks.
constexpr std::size_t kFewLocations = 16;

// Empty if the process shares the recorder's.
Descriptor open_own_tmp(std::uint32_t pid) {
  Descriptor folder(open(fmt::format("/proc/{}/root/tmp", pid).c_str(),
                         O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat theirs{};
  struct stat ours{};
  const bool is_ours = fstat(folder.get(), &theirs) == 0 && stat("/tmp", &ours) == 0 &&
                       theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
  return is_ours ? Descriptor() : std::move(folder);
}

std::string how_to_get_map(std::string_view program) {
  if (program.starts_with("node")) {
    return "Run it with --perf-basic-prof --interpreted-frames-native-stack.";
  }
  if (program.starts_with("java")) {
    return "Run it with -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
           "-XX:+DumpPerfMapAtExit.";
  }
  return "Ask its runtime for a perf map: V8's flag is --perf-basic-prof, and a JVM's "
         "-XX:+DumpPerfMapAtExit.";
}

}  // namespace

void GeneratedCode::begin_watch(model::ModuleId module, model::ProcessId process, bool is_in_proc) {
  watched_[module] = process;
  for (; process && !authors_.contains(process); process = parent_of(process)) {
    authors_[process] = identify(process, is_in_proc);
  }
}

model::ProcessId GeneratedCode::parent_of(model::ProcessId process) const {
  const auto found = parents_.find(process);
  return found == parents_.end() ? model::ProcessId() : found->second;
}

std::int64_t GeneratedCode::start_unix_ns(model::ProcessId process) const {
  const model::Process& row = builder_.profile().processes[process];
  return builder_.profile().runs[row.run].start_unix_ns + row.start_ns;
}

GeneratedCode::Author GeneratedCode::identify(model::ProcessId process, bool is_in_proc) const {
  const std::uint32_t pid = builder_.profile().processes[process].pid;
  Author author = {pid, {geteuid()}, start_unix_ns(process)};
  const std::optional<TaskStatus> status = is_in_proc ? read_task_status(pid, pid) : std::nullopt;
  if (!status) return author;
  // It may be older than the recording.
  const std::int64_t boot_unix_ns = *read_clock(CLOCK_REALTIME) - *read_clock(CLOCK_BOOTTIME);
  author.start_unix_ns = std::min(author.start_unix_ns, boot_unix_ns + status->start_ns);
  if (auto users = read_status_numbers(pid, "Uid:"); !users.empty())
    author.users = std::move(users);
  if (const auto pids = read_status_numbers(pid, "NSpid:"); !pids.empty()) author.pid = pids.back();
  author.own_tmp = open_own_tmp(pid);
  return author;
}

// After exec, or when the pid has been used again, another runtime writes a file of the same name.
bool GeneratedCode::is_of_later_program(model::ProcessId process,
                                        std::int64_t written_unix_ns) const {
  const auto& rows = builder_.profile().processes;
  return std::any_of(authors_.upper_bound(process), authors_.end(), [&](const auto& later) {
    return rows[later.first].pid == rows[process].pid &&
           start_unix_ns(later.first) <= written_unix_ns;
  });
}

// Anyone can put a file into /tmp, so it counts only if the process itself could have written it.
std::optional<std::string> GeneratedCode::read_map(model::ProcessId process) {
  const Author& author = authors_.at(process);
  const std::string path = fmt::format("/tmp/perf-{}.map", author.pid);
  const auto ignore = [&](std::string_view reason) {
    warnings_.push_back({fmt::format("{} was ignored: {}.", path, reason),
                         "Remove it, and let the program write its own."});
    return std::nullopt;
  };
  const std::string reachable =
      author.own_tmp ? fmt::format("/proc/self/fd/{}/perf-{}.map", author.own_tmp.get(), author.pid)
                     : path;
  // This opens no device or pipe, and what is checked below is what is read.
  const Descriptor file(open(reachable.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return std::nullopt;
  if (S_ISLNK(status.st_mode)) return ignore("it is a symbolic link");
  if (!S_ISREG(status.st_mode)) return ignore("it is no regular file");
  if (std::ranges::count(author.users, status.st_uid) == 0) {
    return ignore("it does not belong to the program's user");
  }
  if (to_ns(status.st_mtim) + kFileClockLag < author.start_unix_ns) {
    return ignore("it is older than the process");
  }
  if (status.st_size > kLargestMap) return ignore("it is larger than 1 GiB");
  if (is_of_later_program(process, to_ns(status.st_mtim))) return std::nullopt;
  try {
    return InputFile(fmt::format("/proc/self/fd/{}", file.get())).read(0, status.st_size);
  } catch (const Error&) {
    return ignore("it cannot be read");
  }
}

void GeneratedCode::name_from(std::string_view map, model::ModuleId module,
                              std::vector<model::LocationId>& unnamed) {
  const auto& locations = builder_.profile().locations;
  std::vector<std::uint64_t> addresses(unnamed.size());
  std::ranges::transform(unnamed, addresses.begin(),
                         [&](auto id) { return locations[id].address; });
  const std::vector<std::string_view> names = look_up_in_perf_map(map, addresses);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    const GeneratedFunction found = interpret_perf_name(names[i]);
    // The map says where a function starts, but not which line an instruction is of.
    const model::Frame frame = {builder_.function(
        {.name = found.name,
         .signature = found.signature,
         .module = module,
         .file = found.file.empty() ? model::SourceFileId() : builder_.file({found.file}),
         .line = found.line})};
    builder_.set_frames(unnamed[i], {&frame, 1});
  }
  std::erase_if(unnamed, [&](model::LocationId id) { return locations[id].frame_count > 0; });
}

std::vector<model::Warning> GeneratedCode::name_locations() {
  const model::Profile& profile = builder_.profile();
  std::map<model::ModuleId, std::vector<model::LocationId>> locations_by_module;
  for (const model::LocationId id : profile.locations.ids()) {
    const model::ModuleId module = profile.locations[id].module;
    if (watched_.contains(module)) locations_by_module[module].push_back(id);
  }
  for (auto& [module, unnamed] : locations_by_module) {
    const model::ProcessId process = watched_.at(module);
    bool has_map = false;
    for (model::ProcessId author = process; author && !unnamed.empty();
         author = parent_of(author)) {
      const std::optional<std::string> map = read_map(author);
      if (map) name_from(*map, module, unnamed);
      has_map |= map.has_value();
    }
    if (has_map || unnamed.size() < kFewLocations) continue;
    const std::string& program = profile.processes[process].name;
    warnings_.push_back(
        {fmt::format("{} ran generated code that no /tmp/perf-PID.map names.", program),
         how_to_get_map(program)});
  }
  return std::move(warnings_);
}

}  // namespace sonde::record
