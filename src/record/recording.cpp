#include "record/recording.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "base/text.h"
#include "record/clock.h"
#include "record/job.h"

namespace sonde::record {

Recording::Recording(const Settings& settings)
    : start_ns_(monotonic_ns()), pauses_(settings), following_(settings) {
  utsname system{};
  uname(&system);
  profile_.runs.add({.command = settings.command,
                     .host = system.nodename,
                     .rank = rank_in_job(),
                     .rate_hz = settings.rate_hz,
                     .start_unix_ns = *read_clock(CLOCK_REALTIME),
                     .notes = settings.notes,
                     .period_ns = settings.exact_period_ns});
}

model::ProcessId Recording::add_process(model::Process process) {
  process.run = kRun;
  process.end_ns = process.start_ns;
  return profile_.processes.add(std::move(process));
}

model::ModuleId Recording::add_module(model::Module module) {
  char resolved[PATH_MAX];
  struct stat status{};
  if (module.image.empty() && realpath(module.path.c_str(), resolved) &&
      stat(resolved, &status) == 0) {
    module.path = resolved;
    module.file_size = status.st_size;
    module.modified_ns = to_ns(status.st_mtim);
  }
  const std::size_t known = profile_.modules.size();
  const model::ModuleId id = builder_.module(module);
  if (profile_.modules.size() > known) read_ahead_.add(module);
  return id;
}

model::StackId Recording::marker_stack(model::Marker marker) {
  return builder_.stack({}, builder_.marker(marker));
}

void Recording::warn(const model::Warning& warning) {
  auto& warnings = run().audit.warnings;
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
}

void Recording::warn_of(model::ProcessId process, const model::Warning& pattern) {
  std::set<std::string>& programs = programs_by_warning_[pattern.cause + pattern.remedy];
  const auto filled_in = [&]() -> model::Warning {
    constexpr std::size_t kMostNames = 5;
    const std::string names = list_some({programs.begin(), programs.end()}, kMostNames);
    return {fmt::format(fmt::runtime(pattern.cause), names), pattern.remedy};
  };
  std::erase(run().audit.warnings, filled_in());
  programs.insert(profile_.processes[process].name);
  warn(filled_in());
}

void Recording::toggle_pause() { pauses_.toggle(since_start(monotonic_ns())); }

void Recording::drop_paused_samples() {
  const model::Warning never_resumed = {
      "The recording was paused from start to end.",
      "Resume it with sonde_resume() or --toggle-signal, or give a shorter --delay."};
  run().audit.paused_cpu_ns += pauses_.drop_samples(profile_);
  following_.drop_unwanted(profile_);
  if (pauses_.has_ever_recorded()) {
    std::erase(run().audit.warnings, never_resumed);
  } else {
    warn(never_resumed);
  }
}

void Recording::run_on(const cpu_set_t& cpus) {
  sched_setaffinity(0, sizeof cpus, &cpus);
  read_ahead_.run_on(cpus);
}

void Recording::symbolize() {
  read_ahead_.cancel();
  for (const model::Warning& warning : generated_code_.name_locations()) warn(warning);
  symbolizer_.run(builder_);
}

}  // namespace sonde::record
