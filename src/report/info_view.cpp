#include <array>
#include <ctime>

#include "base/durations.h"
#include "base/text.h"
#include "report/cost_rows.h"

namespace sonde::report {
namespace {

Cell utc_time(std::int64_t unix_ns) {
  const std::time_t seconds = unix_ns / kSecond;
  std::tm fields{};
  if (unix_ns == 0 || !gmtime_r(&seconds, &fields)) return {};
  std::array<char, sizeof "2000-01-01T00:00:00Z"> text{};
  return std::string(text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &fields));
}

}  // namespace

Listing info_view(const Subject& subject, const Request& request) {
  constexpr std::size_t kRunsOnAScreen = 4;
  const model::Profile& profile = subject.profile;
  Table<std::int64_t, model::RunId> processes(profile.runs.size());
  Table<std::int64_t, model::RunId> threads(profile.runs.size());
  for (const model::Process& process : profile.processes) ++processes[process.run];
  for (const model::Thread& thread : profile.threads) {
    ++threads[profile.processes[thread.process].run];
  }

  Listing listing{.columns = {{"input", "Input"},
                              {"command", "Command"},
                              {"host", "Host"},
                              {"rank", "Rank", Kind::kId},
                              {"started", "Started"},
                              {"duration_ns", "Elapsed", Kind::kTime},
                              {"exit_status", "Exit status", Kind::kId},
                              {"engine", "Engine"},
                              {"clock", "Clock"},
                              {"rate_hz", "Rate in Hz", Kind::kId},
                              {"kernel_cpu_ns", "Kernel's CPU count", Kind::kTime},
                              {"processes", "Processes", Kind::kCount},
                              {"threads", "Threads", Kind::kCount},
                              {"lost_samples", "Samples lost", Kind::kCount},
                              {"missed_processes", "Processes missed", Kind::kCount}},
                  .one_field_a_line = true};
  for (const model::RunId id : profile.runs.ids()) {
    if (id.index() >= request.most(kRunsOnAScreen)) break;
    const model::Run& run = profile.runs[id];
    listing.rows.push_back(
        {.cells = {run.input, join(run.command, " "), run.host, cell_if_known(run.rank),
                   utc_time(run.start_unix_ns), cell_if(run.duration_ns != 0, run.duration_ns),
                   cell_if_known(run.exit_status), run.engine, run.clock,
                   cell_if(run.rate_hz != 0, std::int64_t{run.rate_hz}),
                   cell_if_known(run.audit.kernel_cpu_ns), processes[id], threads[id],
                   static_cast<std::int64_t>(run.audit.lost_samples),
                   std::ssize(run.audit.missed_processes)}});
  }
  listing.omitted = profile.runs.size() - listing.rows.size();
  return listing;
}

}  // namespace sonde::report
