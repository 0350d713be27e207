#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "cli/arguments_option.h"
#include "cli/commands.h"
#include "cli/engine_options.h"
#include "cli/label_option.h"
#include "cli/selection.h"
#include "cli/service_options.h"
#include "cli/symbol_options.h"
#include "cli/tracing_options.h"
#include "query/amount.h"
#include "record/child.h"
#include "record/job.h"
#include "record/record.h"
#include "report/overview.h"
#include "report/report.h"

namespace sonde::cli {
namespace {

constexpr double kLongestDuration = 365 * 24 * 3600;

const Help kRecordHelp = {
    "record [OPTIONS] [--] COMMAND [ARG...]\n       sonde record [OPTIONS] --pid PID",
    "Runs a command and samples the call stacks of all its threads and descendants.\n"
    "The program keeps its input, output and exit status. The status is 125 if sonde\n"
    "itself fails, 126 if the command cannot be run and 127 if it is not found.",
    "  sonde record ./app input.txt\n"
    "  sonde record -o build.sonde -- make -j4\n"
    "  sonde record --rate 5000 --duration 10 -- python3 server.py\n"
    "  sonde record --pid 4242 --duration 30\n"
    "  sonde record --every 60 --keep 1440 -o profiles ./server\n"
    "  sonde record --heap --locks --io --wall ./app\n"
    "  sonde record --counter page-faults ./app\n",
};

std::optional<record::Settings> parse(const Arguments& arguments, bool& quiet,
                                      std::shared_ptr<push::BackgroundPusher>& pusher) {
  record::Settings settings;
  std::optional<std::int64_t> rate;
  Options options("record", kRecordHelp);
  options.stop_at_first_operand();
  options.text(
      "-o,--output", "FILE", settings.output,
      "Write here, not to COMMAND.N.sonde; %r is the MPI rank, %h the host and %p a process id");
  options.flag("--force", settings.force, "Replace FILE if it exists");
  options.integer(
      "--rate", "HZ", 1, record::kMaxRateHz, rate,
      fmt::format("Samples in a second of CPU time (default: {})", record::kDefaultRateHz));
  options.number("--duration", "SECONDS", 0.001, kLongestDuration, settings.duration_seconds,
                 "End the recording after this time; the program runs on");
  options.flag("--archive", settings.archives_binaries,
               "Put the binaries and sources into the recording");
  options.flag("--calls", settings.calls, "Also count every call in code built with -pg");
  std::vector<std::string> labels;
  options.texts("--label", "KEY=VALUE", labels, "Label the whole run; repeatable");
  options.flag("-q,--quiet", quiet, "Print no summary");
  const ArgumentsOption kept_arguments(options);
  EngineOptions engine(options);
  TracingOptions tracing(options);
  ServiceOptions service(options);
  const SymbolOptions symbols(options);
  const std::optional<Arguments> command = options.parse(TracingOptions::complete(arguments));
  if (!command) return std::nullopt;
  if (engine.asks_for_counter_list()) {
    fmt::print("{}", record::kernel::describe_counters());
    return std::nullopt;
  }
  settings.command.assign(arguments.end() - std::ssize(*command), arguments.end());
  engine.apply(settings);
  tracing.apply(settings);
  pusher = service.apply(settings);
  settings.tells_of_progress = !quiet;
  if (command->empty() && settings.pids.empty()) {
    throw UsageError("name a command to run, as in: sonde record ./app");
  }
  symbols.apply();
  for (const model::Label& label : parse_labels(labels)) {
    if (std::ranges::count(settings.labels, label.key, &model::Label::key) > 0)
      throw UsageError("--label gives '{}' twice; a run has one value for each key", label.key);
    settings.labels.push_back(label);
  }
  settings.arguments = kept_arguments.kept();
  settings.archives_sources = settings.archives_binaries;
  settings.output = record::expand_name(settings.output);
  settings.rate_hz = rate.value_or(record::kDefaultRateHz);
  return settings;
}

record::Result attach_and_announce(const record::Settings& settings, bool quiet) {
  return record::attach(settings, [&] {
    if (quiet) return;
    std::fputs(fmt::format("Recording process {}. Ctrl-C ends the recording, not the process.\n",
                           fmt::join(settings.pids, " and "))
                   .c_str(),
               stderr);
  });
}

// The program has run, so nothing that goes wrong here may change the exit status.
void print_summary(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  try {
    const Selection selection =
        select(import::find_inputs({path}), {{}, ""}, query::Detail::kStacks);
    report::print_short_report(selection.profile, selection.audit, stderr);
    report::print_notices(selection.notices, report::Style::of(stderr), stderr);
    const std::string hint =
        fmt::format("\nWrote {}; 'sonde report' shows more of it.\n", printable(path));
    std::fputs(hint.c_str(), stderr);
  } catch (const std::exception& error) {
    record::tell_on_stderr(error.what());
  }
}

void print_intervals(const record::Result& result) {
  std::fputs(fmt::format("Wrote {0} to {1}; 'sonde report {1}/*.sonde' sums them.\n",
                         query::count_of(result.intervals, "recording"), printable(result.path))
                 .c_str(),
             stderr);
}

}  // namespace

int run_record(const Arguments& arguments) {
  bool quiet = false;
  std::shared_ptr<push::BackgroundPusher> pusher;
  const std::optional<record::Settings> settings = parse(arguments, quiet, pusher);
  if (!settings) return 0;
  try {
    const record::Result result =
        settings->pids.empty() ? record::record(*settings) : attach_and_announce(*settings, quiet);
    if (pusher) pusher->finish();
    if (result.is_whole && !result.has_kept_old_file && !quiet) print_summary(result.path);
    if (result.intervals > 0 && !quiet) print_intervals(result);
    return result.conclude();
  } catch (const record::CannotRun& error) {
    record::tell_on_stderr(error.what());
    return error.status();
  }
}

}  // namespace sonde::cli
