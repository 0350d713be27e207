#include "query/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "base/durations.h"
#include "query/amount.h"
#include "query/cargo.h"
#include "query/hot_spots.h"
#include "query/library_code.h"
#include "query/metrics.h"
#include "query/names.h"
#include "query/own_code.h"

namespace sonde::query {
namespace {

// Of less CPU time, the start of the process is too large a part.
constexpr std::int64_t kLeastCpuToJudgeNs = 50 * kMillisecond;

// Work that programs do without meaning to, known by the functions through which it is entered.
struct Overhead {
  const char* code;
  std::span<const std::string_view> entries;
  double least_percent;
  const char* what;
  const char* advice;
};

constexpr auto kAllocatorEntries = std::to_array<std::string_view>(
    {"malloc", "calloc", "realloc", "free", "cfree", "aligned_alloc", "posix_memalign",
     "operator new", "operator delete", "_int_malloc", "_int_free", "__libc_malloc",
     "__libc_calloc", "__libc_realloc", "__libc_free", "__rust_alloc", "__rust_dealloc",
     "__rust_realloc", "runtime.mallocgc"});
constexpr auto kExceptionEntries = std::to_array<std::string_view>(
    {"__cxa_throw", "__cxa_rethrow", "_Unwind_RaiseException", "_Unwind_Resume"});
constexpr auto kCollectorEntries = std::to_array<std::string_view>(
    {"runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "gc_collect_main"});
constexpr auto kCompilerEntries = std::to_array<std::string_view>(
    {"CompileBroker::compiler_thread_loop", "v8::internal::OptimizedCompilationJob::ExecuteJob"});

constexpr std::array kOverheads = {
    Overhead{"allocator", kAllocatorEntries, 20, "in the allocator",
             "Record with --heap to see who allocates."},
    Overhead{"exceptions", kExceptionEntries, 10, "in throwing exceptions", "Throw fewer."},
    Overhead{"garbage-collector", kCollectorEntries, 20, "in the garbage collector",
             "Allocate less."},
    Overhead{"compiler", kCompilerEntries, 20, "in the runtime's compiler",
             "It matters less in a longer run."},
};

bool is_entry(const Overhead& overhead, std::string_view name) {
  name = name.substr(0, name.find_first_of("[@"));  // as in `operator new[]` and `free@plt`
  return std::ranges::count(overhead.entries, name) > 0;
}

std::optional<Finding> find_overhead(const Overhead& overhead, const model::Profile& profile,
                                     const StackTree& cpu) {
  FunctionSet entries(profile);
  for (const model::FunctionId id : profile.functions.ids()) {
    if (is_entry(overhead, profile.functions[id].name)) entries.add(id);
  }
  const double share =
      entries.empty() ? 0 : percent(value_within(profile, cpu, entries), cpu.total);
  if (share < overhead.least_percent) return std::nullopt;
  return Finding{overhead.code, fmt::format("{:.0f}% of the CPU time is spent {}. {}", share,
                                            overhead.what, overhead.advice)};
}

std::optional<Finding> find_unoptimized_code(const model::Profile& profile, const StackTree& cpu) {
  constexpr double kLeastPercent = 20;
  // Rust's debug data does not say how it was compiled, but Cargo's folder does.
  std::vector<bool> is_debug_build;
  for (const model::Module& module : profile.modules) {
    is_debug_build.push_back(module.path.find("/target/debug/") != std::string::npos);
  }
  // Only the time in such a binary would shrink, not that in the libraries that it calls.
  Table<std::int64_t, model::ModuleId> by_module(profile.modules.size());
  for (const StackTree::Node& node : cpu.nodes) {
    const model::Function& body =
        profile.functions[profile.frames_of(node.location).back().function];
    if (body.is_unoptimized || is_debug_build[body.module.index()])
      by_module[body.module] += node.cost.self;
  }
  const auto worst = std::ranges::max_element(by_module);
  if (worst == by_module.end() || percent(*worst, cpu.total) < kLeastPercent) return std::nullopt;
  const model::ModuleId module(worst - by_module.begin());
  return Finding{"unoptimized",
                 fmt::format("{:.0f}% of the CPU time is in code of {} that was built without "
                             "optimisation. Profile a build with {}.",
                             percent(*worst, cpu.total), profile.modules[module].name(),
                             is_debug_build[module.index()] ? "--release" : "-O2")};
}

// As with the closure of a Rust thread, or the lambda of a std::thread.
std::optional<Finding> find_hidden_own_code(const model::Profile& profile, const StackTree& cpu) {
  constexpr double kLeastPercent = 20;
  const std::vector<bool> is_built = built_modules(profile);
  const FunctionSet own = own_functions(profile, {});
  struct Path {
    bool has_own_code = false;
    model::ModuleId undescribed;  // a built one, in which it has a frame without debug data
  };
  std::vector<Path> paths;  // at each depth of the current stack
  Table<std::int64_t, model::ModuleId> by_module(profile.modules.size());
  for (const StackTree::Node& node : cpu.nodes) {
    paths.resize(node.depth);
    Path path = paths.empty() ? Path() : paths.back();
    for (const model::Frame& frame : profile.frames_of(node.location)) {
      const model::Function& function = profile.functions[frame.function];
      path.has_own_code |= own.holds(frame.function);
      if (is_built[function.module.index()] && !function.file && !frame.file &&
          function.name.find("::") != std::string::npos) {
        path.undescribed = function.module;
      }
    }
    paths.push_back(path);
    if (path.undescribed && !path.has_own_code) by_module[path.undescribed] += node.cost.self;
  }
  const auto worst = std::ranges::max_element(by_module);
  if (worst == by_module.end() || percent(*worst, cpu.total) < kLeastPercent) return std::nullopt;
  const model::Module& module = profile.modules[model::ModuleId(worst - by_module.begin())];
  return Finding{
      "no-debug-data",
      fmt::format("{:.0f}% of the CPU time is under library functions in {}, which hide "
                  "any of yours that are inlined there. Build it with {} to see those.",
                  percent(*worst, cpu.total), module.name(), debug_option_for(module.path))};
}

std::optional<Finding> find_system_time(const model::Profile& profile, const StackTree& cpu) {
  constexpr double kLeastPercent = 33;
  const double share = percent(total_of(profile, "system"), cpu.total);
  if (share < kLeastPercent) return std::nullopt;
  const StackTree system = stack_tree(profile, "system");
  const bool has_stacks = std::ranges::none_of(system.nodes, [&](const StackTree::Node& node) {
    return profile.is_marker(node.location, model::Marker::kUnplaced) &&
           2 * node.cost.total > system.total;
  });
  return Finding{"system-time",
                 fmt::format("{:.0f}% of the CPU time is spent in the kernel.{}", share,
                             has_stacks ? " --metric system shows for whom." : "")};
}

const char* way_to_see_waits(const model::Profile& profile, model::ProcessId process) {
  if (!profile.tables_of("wall").empty()) return "--metric wall shows where.";
  const bool is_static =
      profile.processes[process].engine == model::Engine::kKernel && !loads_libc(profile);
  return is_static ? "Record with --pid PID --wall to see where."
                   : "Record with --wall to see where.";
}

struct CpuTimes {
  explicit CpuTimes(const model::Profile& profile)
      : by_thread(profile.threads.size()), by_process(profile.processes.size()) {
    for (const model::SampleTable* table : profile.tables_of("cpu")) {
      for (std::size_t row = 0; row < table->size(); ++row)
        by_thread[table->thread[row]] += table->value[row];
    }
    for (const model::ThreadId id : profile.threads.ids())
      by_process[profile.threads[id].process] += by_thread[id];
  }

  model::ProcessId busiest() const {
    return model::ProcessId(std::ranges::max_element(by_process) - by_process.begin());
  }

  Table<std::int64_t, model::ThreadId> by_thread;
  Table<std::int64_t, model::ProcessId> by_process;
};

// A title may be a sentence of its own.
std::string name_in_sentence(const model::Process& process) {
  return process.name.find(' ') == std::string::npos ? process.name : "'" + process.name + "'";
}

// Only the busiest process counts, since a shell or make waits by design.
std::optional<Finding> find_waiting_threads(const model::Profile& profile) {
  constexpr std::int64_t kShortestLifeNs = 200 * kMillisecond;
  constexpr double kMostPercentOnCpu = 33;
  if (profile.runs.size() != 1 || profile.runs.begin()->audit.paused_cpu_ns != 0)
    return std::nullopt;
  const CpuTimes times(profile);
  const model::ProcessId busiest = times.busiest();

  std::int64_t threads = 0;
  std::int64_t waiting = 0;
  bool has_busy_thread = false;
  for (const model::ThreadId id : profile.threads.ids()) {
    const model::Thread& thread = profile.threads[id];
    if (thread.process != busiest) continue;
    ++threads;
    const std::int64_t life_ns = thread.end_ns - thread.start_ns;
    if (life_ns < kShortestLifeNs) continue;
    const bool is_busy = percent(times.by_thread[id], life_ns) >= kMostPercentOnCpu;
    has_busy_thread |= is_busy;
    waiting += !is_busy;
  }
  // So do a runtime's own threads.
  const bool may_be_helpers =
      std::ranges::any_of(profile.modules, is_interpreter) && has_busy_thread;
  // A goroutine that waits has no thread, so idle threads say nothing.
  const bool is_go =
      std::ranges::count(profile.functions, "runtime.goexit", &model::Function::name) > 0;
  if (2 * waiting <= threads || may_be_helpers || is_go) return std::nullopt;
  const std::string name = name_in_sentence(profile.processes[busiest]);
  const std::string who =
      threads == 1 ? name + " mostly waits"
                   : fmt::format("{} of the {} threads of {} mostly wait", waiting, threads, name);
  return Finding{"waiting", fmt::format("{}. {}", who, way_to_see_waits(profile, busiest))};
}

}  // namespace

std::optional<Finding> find_flat_profile(const model::Profile& profile, const StackTree& cpu,
                                         std::int64_t hottest_value) {
  constexpr double kLeastHotPercent = 5;
  if (cpu.total < kLeastCpuToJudgeNs || percent(hottest_value, cpu.total) >= kLeastHotPercent)
    return std::nullopt;
  const CpuTimes times(profile);
  const double share = percent(times.by_process[times.busiest()], cpu.total);
  if (profile.runs.size() > 1 || std::ranges::count_if(times.by_process, std::identity()) < 2)
    return Finding{"flat", "No function stands out. --view modules shows larger parts."};
  const model::Process& process = profile.processes[times.busiest()];
  return Finding{"flat",
                 fmt::format("No function stands out. The busiest process is {} (pid {}), with "
                             "{:.0f}%. --view processes and --view modules show larger parts.",
                             name_in_sentence(process), process.pid, share)};
}

std::vector<Finding> find_what_stands_out(const model::Profile& profile, const StackTree& cpu,
                                          bool is_filtered) {
  std::vector<Finding> findings;
  const auto add = [&](const std::optional<Finding>& finding) {
    if (finding) findings.push_back(*finding);
  };
  if (cpu.total >= kLeastCpuToJudgeNs) {
    add(find_unoptimized_code(profile, cpu));
    add(find_hidden_own_code(profile, cpu));
    for (const Overhead& overhead : kOverheads) add(find_overhead(overhead, profile, cpu));
    add(find_system_time(profile, cpu));
  }
  if (!is_filtered && !profile.tables_of("cpu").empty()) add(find_waiting_threads(profile));
  return findings;
}

}  // namespace sonde::query
