#include "html/comparisons.h"

#include "base/error.h"
#include "model/merge.h"
#include "query/metrics.h"

namespace sonde::html {

void Comparisons::add(query::Side side, const model::Profile& recording) {
  std::vector<model::Metric> metrics = query::metrics_of(recording);
  if (metrics.empty()) metrics.push_back(query::default_metric(recording));
  for (const model::Metric& metric : metrics) by_metric_[metric.name].add(side, recording, metric);
  ++recordings_;
}

void Comparisons::fill(Page& page, const model::Profile& before, const model::Profile& after,
                       const std::string& metric) && {
  std::erase_if(by_metric_, [&](const auto& entry) {
    const query::Comparison& comparison = entry.second;
    return comparison.recordings(query::kBefore) + comparison.recordings(query::kAfter) <
           recordings_;
  });
  page.metric = query::choose_metric(before, metric);
  if (!by_metric_.contains(page.metric.name)) {
    throw Error("cannot compare {}, since not every input has it; --metric picks another metric",
                page.metric.name);
  }

  model::Merger merger(model::MergeSamples::kKeepEach);
  merger.add(before);
  merger.add(after);
  page.profile = std::move(merger).take();
  page.difference = {.threads_before = before.threads.size(), .by_metric = std::move(by_metric_)};
}

}  // namespace sonde::html
