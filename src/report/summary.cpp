#include "report/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/shell_word.h"
#include "query/metrics.h"
#include "query/own_code.h"

namespace sonde::report {
namespace {

constexpr std::size_t kHottestInSummary = 5;

// A count goes on the first line of its family, if that has bytes or times.
std::vector<std::vector<Summary::OtherMetric>> lines_of_other_metrics(
    const Subject& subject, const query::FunctionSet& own) {
  const model::Profile& profile = subject.profile;
  std::vector<model::Metric> metrics = query::metrics_of(profile);
  const auto is_count = [](const model::Metric& metric) {
    return metric.unit == model::Unit::kEvents;
  };
  std::ranges::stable_partition(metrics, std::not_fn(is_count));

  std::vector<std::vector<Summary::OtherMetric>> lines;
  for (const model::Metric& metric : metrics) {
    if (metric.name == subject.metric.name || !metric.part_of.empty()) continue;
    const query::StackTree tree = query::stack_tree(profile, metric.name);
    Summary::OtherMetric other{metric, tree.total};
    const query::HotSpots spots = query::find_hot_spots(profile, tree, own, 1);
    if (!spots.functions.empty()) {
      other.hottest = spots.functions.front().function;
      other.hottest_value = spots.functions.front().value;
    }
    const model::MetricFamily family = family_of(metric);
    auto line = std::ranges::find(
        lines, family, [](const auto& members) { return family_of(members.front().metric); });
    if (line == lines.end() || family == model::kOtherFamily ||
        (!is_count(metric) && other.total != 0)) {
      line = lines.emplace(lines.end());
    }
    line->push_back(other);
  }
  return lines;
}

std::vector<std::string> commands_to_look_deeper(const Subject& subject, const Summary& summary) {
  const model::Profile& profile = subject.profile;
  std::string rest;
  if (subject.metric.name != query::default_metric(profile).name) {
    rest += " --metric " + shell_word(subject.metric.name);
  }
  for (const std::string& operand : subject.operands) rest += ' ' + shell_word(operand);

  std::vector<std::string> commands;
  for (const query::HotFunction& hot : summary.spots.functions) {
    if (!hot.function || query::is_marker(profile, hot.function)) continue;
    const std::string name =
        query::without_template_arguments(profile.functions[hot.function].name);
    commands.push_back(fmt::format("sonde report --view {} -f {}{}",
                                   hot.lines.empty() ? "callers" : "source", shell_word(name),
                                   rest));
    break;
  }
  if (commands.empty()) return commands;
  std::string own = summary.has_own_code && subject.own_folders.empty() ? " --mine" : "";
  for (const std::string& folder : subject.own_folders) own += " --mine-path " + shell_word(folder);
  commands.push_back(fmt::format("sonde report --view tree{}{}", own, rest));
  return commands;
}

// A summary of it would be one row of other code.
bool hardly_runs(const model::Profile& profile, const query::StackTree& cpu,
                 const query::FunctionSet& own) {
  constexpr std::int64_t kLeastPercent = 5;
  return 100 * query::value_within(profile, cpu, own) < kLeastPercent * cpu.total;
}

}  // namespace

Summary summarize(const Subject& subject) {
  const model::Profile& profile = subject.profile;
  const query::StackTree tree = query::stack_tree(profile, subject.metric.name);
  query::FunctionSet own = query::own_functions(profile, subject.own_folders);
  if (subject.metric.name == "cpu" && subject.own_folders.empty() &&
      hardly_runs(profile, tree, own))
    own = query::FunctionSet(profile);
  Summary summary{.has_own_code = !own.empty()};
  own = query::or_all_code(profile, std::move(own));
  summary.total = tree.total;
  summary.spots = query::find_hot_spots(profile, tree, own, kHottestInSummary);
  if (subject.metric.name == "cpu") {
    summary.findings = query::find_what_stands_out(profile, tree, !subject.filter.empty());
    if (summary.findings.empty() && !summary.spots.functions.empty()) {
      if (const auto flat =
              query::find_flat_profile(profile, tree, summary.spots.functions.front().value))
        summary.findings.push_back(*flat);
    }
  }
  summary.other_metrics = lines_of_other_metrics(subject, own);
  summary.commands = commands_to_look_deeper(subject, summary);
  return summary;
}

}  // namespace sonde::report
