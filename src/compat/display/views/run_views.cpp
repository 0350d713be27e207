// What was run, where, and what was collected.

#include <algorithm>
#include <array>
#include <ctime>
#include <map>

#include "base/durations.h"
#include "base/text.h"
#include "base/words.h"
#include "compat/display/views/rows.h"
#include "compat/display/views/views.h"
#include "query/audit.h"

namespace sonde::compat::display {
namespace {

// Empty if it is not known.
std::string fact(const Experiment& experiment, std::string_view name) {
  const std::vector<model::Fact>& facts = experiment.process->facts;
  const auto found = std::ranges::find(facts, name, &model::Fact::name);
  return found == facts.end() ? "" : printable(found->value);
}

std::string command_of(const Experiment& experiment) {
  const model::Process& process = *experiment.process;
  return printable(process.command.empty() ? process.name : join(process.command, " "));
}

std::string start_of(const Experiment& experiment) {
  const std::time_t start =
      (experiment.run().start_unix_ns + experiment.process->start_ns) / kSecond;
  std::tm local{};
  localtime_r(&start, &local);
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), "%a %b %e %T %Y", &local);
  return text.data();
}

std::int64_t duration_of(const Experiment& experiment) {
  return std::max<std::int64_t>(experiment.process->end_ns - experiment.process->start_ns, 0);
}

void print_messages(Session& session, const Experiment& experiment) {
  if (const auto& notes = experiment.run().notes;
      !notes.empty() && experiment.id == experiment.founder) {
    session.print("Notes:\n{}\n{:=<60}\n", printable_lines(join(notes, "\n")), "");
  }
  bool has_errors = false;
  for (const model::Fact& message : experiment.process->facts) {
    if (message.name != "cerror") continue;
    session.print("*** Collector Error: {}\n", printable(message.value));
    has_errors = true;
  }
  if (!has_errors) session.print("No errors\n");
  const std::vector<model::Warning> warnings =
      experiment.id == experiment.founder ? query::audit_of(experiment.source->profile).warnings()
                                          : std::vector<model::Warning>();
  for (const model::Warning& warning : warnings) {
    session.print("*** Warning: {} {}\n", printable(warning.cause), printable(warning.remedy));
  }
  if (warnings.empty()) session.print("No warnings\n");
}

void print_process(Session& session, const Experiment& experiment) {
  const auto of = [&](std::string_view name) { return fact(experiment, name); };
  const model::Process& process = *experiment.process;
  const char* bits = process.abi == "i386" || process.abi == "x32" ? "32" : "64";
  const std::string host = printable(experiment.run().host);
  session.print("\nTarget command ({}-bit): '{}'\n", bits, command_of(experiment));
  session.print("Process pid {}, ppid {}", process.pid, process.parent_pid);
  if (of("version").empty()) return session.print("\nHost `{}'\n", host);

  constexpr std::uint64_t kMebibyte = 1 << 20;
  const std::uint64_t bytes = whole_number<std::uint64_t>(of("npages")).value_or(0) *
                              whole_number<std::uint64_t>(of("pagesz")).value_or(0);
  session.print(", pgrp {}, sid {}\nCurrent working directory: {}\n", of("pgrp"), of("sid"),
                of("cwd"));
  session.print("Collector version: `{}'; experiment version {} ({}-bit)\n", of("collector"),
                of("version"), bits);
  session.print("Host `{}', OS `{}', page size {}, architecture `{}'\n", host, of("os"),
                of("pagesz"), of("arch"));
  session.print("  {} CPU{}, clock speed {} MHz.\n", of("cpus"), of("cpus") == "1" ? "" : "s",
                of("clk"));
  session.print("  Memory: {} pages @  {} = {} MB.\n", of("npages"), of("pagesz"),
                bytes / kMebibyte);
}

// A negative threshold is one that gprofng measured for itself.
void print_threshold(Session& session, const Experiment& experiment) {
  static const std::map<std::string, std::string> kScopes = {
      {"1", "; Native-APIs"}, {"2", "; Java-APIs"}, {"3", "; Native- and Java-APIs"}};
  const std::int64_t threshold = leading_number<std::int32_t>(fact(experiment, "threshold"));
  const auto scope = kScopes.find(fact(experiment, "scope"));
  session.print("  Synchronization tracing, threshold = {} microsecs.{}{}\n", std::abs(threshold),
                threshold < 0 ? " (calibrated)" : "", scope == kScopes.end() ? "" : scope->second);
}

void print_parameters(Session& session, const Experiment& experiment) {
  const auto has = [&](std::string_view metric) {
    return !experiment.source->profile.tables_of(metric).empty();
  };
  session.print("Data collection parameters:\n");
  if (has("cpu") && experiment.period_ns() > 0) {
    session.print("  Clock-profiling, interval = {} microsecs.\n",
                  experiment.period_ns() / kMicrosecond);
  }
  if (has("lock-wait")) print_threshold(session, experiment);
  if (has("alloc-count")) session.print("  Heap tracing\n");
  if (has("io-time")) session.print("  IO tracing\n");
  if (const std::string period = fact(experiment, "sample_period"); !period.empty()) {
    session.print("  Periodic sampling, {} secs.\n", period);
  }
  if (!fact(experiment, "linetrace").empty()) {
    session.print("  Follow descendant processes from: fork|exec|combo\n");
  }
}

void print_totals(Session& session, Family family, std::string_view title) {
  const Scope& scope = session.scope();
  bool is_first = true;
  for (const Measure& measure : session.experiments().measures()) {
    if (measure.family != family || measure.is_quotient()) continue;
    if (std::exchange(is_first, false)) session.print("  {}\n", title);
    std::int64_t total = 0;
    for (std::size_t group = 0; group < scope.groups(); ++group) {
      total += scope.tree(scope.series(measure.name, group).value_or(0)).total;
    }
    const bool is_shown = std::ranges::any_of(session.metrics.metrics, [&](const Metric& metric) {
      return metric.measure.name == measure.name;
    });
    const bool is_main = measure.name == "totalcpu" || measure.name == "sync" ||
                         (family == Family::kHeap && measure.name.ends_with("bytes"));
    session.print(
        "    [{}]{} - {}{}: [{}{}]\n", is_shown ? 'X' : ' ', printable(measure.title),
        printable(measure.name), measure.is_time ? " (Seconds)" : "",
        is_main && total != 0 ? "*" : "",
        measure.is_time ? fmt::format("{:.3f}", to_seconds(total)) : std::to_string(total));
  }
}

}  // namespace

void show_header(Session& session, const Words& words) {
  bool is_first = true;
  for (const Experiment* experiment : chosen_experiments(session, words)) {
    if (!std::exchange(is_first, false)) session.print("{:-<64}\n", "");
    session.print("Experiment: {}\n", printable(experiment->name));
    print_messages(session, *experiment);
    print_process(session, *experiment);
    print_parameters(session, *experiment);
    const std::int64_t duration = duration_of(*experiment);
    session.print(
        "\nExperiment started {0}\n\nExperiment Ended: {1}.{2:09}\n"
        "Data Collection Duration: {1}.{2:09}\n",
        start_of(*experiment), duration / kSecond, duration % kSecond);
  }
}

void show_overview(Session& session, const Words& /*words*/) {
  session.scope();
  session.print("Experiment(s):\n\n");
  Words durations;
  for (const Experiment& experiment : session.experiments().all()) {
    if (experiment.id != experiment.founder) continue;
    const std::string system = fact(experiment, "os");
    durations.emplace_back(trim(format_seconds(duration_of(experiment))));
    session.print(
        "Experiment      :{}\n  Target        : '{}'\n  Host          : {}{}\n"
        "  Start Time    : {}\n  Duration      : {} Seconds\n\n",
        printable(experiment.name), command_of(experiment), printable(experiment.run().host),
        system.empty() ? "" : fmt::format(" ({}, {})", fact(experiment, "arch"), system),
        start_of(experiment), durations.back());
  }
  session.print("Metrics:\n\n  Experiment Duration (Seconds): [{}]\n", join(durations, ", "));
  print_totals(session, Family::kHeap, "Heap Tracing");
  print_totals(session, Family::kClock, "Clock Profiling");
  print_totals(session, Family::kCounter, "Other Metrics");
  print_totals(session, Family::kSync, "Synchronization Tracing");
  print_totals(session, Family::kIo, "IO Tracing");
  session.print(
      "\nNotes: [X] marks the metrics that tables show, and * the main ones.\n"
      "       'metrics' chooses others, and 'metric_list' names them all.\n");
}

}  // namespace sonde::compat::display
