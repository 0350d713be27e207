#include "query/metrics.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"

namespace sonde::query {

std::vector<model::Metric> metrics_of(const model::Profile& profile) {
  std::vector<model::Metric> metrics;
  const auto add = [&](const model::Metric& metric) {
    if (std::ranges::count(metrics, metric.name, &model::Metric::name) == 0) {
      metrics.push_back(metric);
    }
  };
  for (const model::SampleTable& table : profile.samples) {
    if (!table.metric.part_of.empty()) add({table.metric.part_of, table.metric.unit});
    add(table.metric);
  }
  std::ranges::stable_partition(
      metrics, [](const model::Metric& metric) { return metric.counts_towards("cpu"); });
  return metrics;
}

model::Metric default_metric(const model::Profile& profile) {
  const std::vector<model::Metric> metrics = metrics_of(profile);
  for (const model::Metric& metric : metrics) {
    for (const model::SampleTable* table : profile.tables_of(metric.name)) {
      if (table->size() > 0) return metric;
    }
  }
  return metrics.empty() ? model::metric("cpu") : metrics.front();
}

model::Metric choose_metric(const model::Profile& profile, const std::string& name) {
  if (name.empty()) return default_metric(profile);
  std::vector<model::Metric> metrics = metrics_of(profile);
  // A short run may have no table for time that it was ready to sample.
  const bool has_parts = std::ranges::count(metrics, "cpu", &model::Metric::part_of) > 0;
  if (metrics.empty()) metrics.push_back(model::metric("cpu"));
  std::vector<std::string> names;
  names.reserve(metrics.size());
  for (const model::Metric& metric : metrics) names.push_back(metric.name);
  if (has_parts || profile.samples.empty()) {
    metrics.insert(metrics.end(), {model::user_metric(), model::system_metric()});
  }
  for (const model::Metric& metric : metrics) {
    if (equal_in_any_case(metric.name, name)) return metric;
  }
  if (name.find(',') != name.npos)
    throw Error("--metric takes one metric, not '{}'; the profile has {}", name, join(names, ", "));
  const std::string_view option = model::metric_type(lower_case(name)).family.option;
  throw Error("the profile has no metric '{}', only {}{}", name, join(names, ", "),
              option.empty() ? "" : fmt::format(". Record with {} to get it", option));
}

std::int64_t total_of(const model::Profile& profile, std::string_view metric) {
  std::int64_t total = 0;
  for (const model::SampleTable* table : profile.tables_of(metric)) {
    total = std::accumulate(table->value.begin(), table->value.end(), total);
  }
  return total;
}

bool has_times(const model::Profile& profile) {
  return std::ranges::any_of(profile.samples, [](const model::SampleTable& table) {
    return std::ranges::any_of(table.time_ns, [](std::int64_t time) { return time != 0; });
  });
}

}  // namespace sonde::query
