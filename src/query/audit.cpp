#include "query/audit.h"

#include <algorithm>

#include "base/durations.h"
#include "model/javascript.h"
#include "query/amount.h"
#include "query/metrics.h"

namespace sonde::query {
namespace {

// What the audit needs to know of a stack.
struct Walk {
  bool cut = false;
  bool unplaced = false;
  bool start_up = false;  // measured and placed, but by no sample
  bool lacks_lines =
      false;  // its innermost function of a runtime is optimised JavaScript without them
  model::ModuleId outermost;  // the module of the outermost frame that is code
};

bool is_optimised_without_line(const model::Profile& profile, const model::Stack& stack) {
  const auto frames = profile.frames_of(stack.location);
  return stack.caller && !frames.empty() && frames.front().line == 0 &&
         profile.functions[frames.front().function].language == model::Language::kJavaScript &&
         profile.modules[profile.locations[profile.stacks[stack.caller].location].module].path ==
             model::kV8CodeModule;
}

Table<Walk, model::StackId> walks_of(const model::Profile& profile) {
  Table<Walk, model::StackId> walks;
  for (const model::Stack& stack : profile.stacks) {
    Walk walk = stack.caller ? walks[stack.caller] : Walk();
    const model::ModuleId module = profile.locations[stack.location].module;
    if (profile.modules[module].kind == model::ModuleKind::kMarkers) {
      walk.cut |= profile.is_marker(stack.location, model::Marker::kCutStack);
      walk.unplaced |= profile.is_marker(stack.location, model::Marker::kUnplaced);
      walk.start_up |= profile.is_marker(stack.location, model::Marker::kStartUp);
    } else if (!walk.outermost) {
      walk.outermost = module;
    }
    if (profile.modules[module].kind == model::ModuleKind::kScript)
      walk.lacks_lines = is_optimised_without_line(profile, stack);
    walks.add(walk);
  }
  return walks;
}

}  // namespace

void Audit::add(const model::Profile& profile) {
  add_runs(profile);
  add_samples(profile);
}

void Audit::add_runs(const model::Profile& profile) {
  for (const model::Run& run : profile.runs) {
    const model::Audit& facts = run.audit;
    if (facts.kernel_cpu_ns) {
      kernel_cpu_ns_ = kernel_cpu_ns_.value_or(0) + *facts.kernel_cpu_ns - facts.paused_cpu_ns;
    }
    if (run.rate_hz) longest_period_ns_ = std::max(longest_period_ns_, kSecond / run.rate_hz);
    lost_samples_ += facts.lost_samples;
    critical_unknown_ns_ += facts.critical_unknown_ns;
    walks_ += facts.walks;
    recovered_walks_ += facts.recovered_walks;
    missed_processes_.insert(missed_processes_.end(), facts.missed_processes.begin(),
                             facts.missed_processes.end());
    for (const model::Warning& warning : facts.warnings) {
      model::add_once(stored_warnings_, warning);
    }
  }
  processes_ += profile.processes.size();
}

void Audit::add_samples(const model::Profile& profile) {
  for (const model::Metric& metric : metrics_of(profile)) total_for(metric);
  const Table<Walk, model::StackId> walks = walks_of(profile);
  Table<std::int64_t, model::ThreadId> placed_by_thread(profile.threads.size());
  Table<std::int64_t, model::ModuleId> cut_by_module(profile.modules.size());

  for (const model::SampleTable& table : profile.samples) {
    const bool is_cpu = table.metric.counts_towards("cpu");
    MetricTotal sum;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const Walk& walk = walks[table.stack[row]];
      const std::int64_t value = table.value[row];
      sum.value += value;
      if (walk.unplaced) continue;
      if (!walk.start_up) ++sum.samples;
      if (!is_cpu) continue;
      placed_by_thread[table.thread[row]] += value;
      if (walk.lacks_lines) without_lines_ns_ += value;
      if (!walk.cut) continue;
      cut_ns_ += value;
      ++cut_samples_;
      if (walk.outermost) cut_by_module[walk.outermost] += value;
    }
    for (MetricTotal& total : totals_) {
      if (!table.metric.counts_towards(total.metric.name)) continue;
      total.value += sum.value;
      total.samples += sum.samples;
    }
  }

  for (const model::ThreadId thread : profile.threads.ids()) {
    const model::Run& run = profile.runs[profile.processes[profile.threads[thread].process].run];
    placed_ns_ += placed_by_thread[thread];
    if (run.audit.kernel_cpu_ns) explained_ns_ += placed_by_thread[thread];
  }
  for (const model::ModuleId module : profile.modules.ids()) {
    if (const std::int64_t cut = cut_by_module[module]) {
      cut_ns_by_module_[profile.modules[module].name()] += cut;
    }
  }
}

MetricTotal& Audit::total_for(const model::Metric& metric) {
  for (MetricTotal& total : totals_) {
    if (total.metric.name == metric.name) return total;
  }
  return totals_.emplace_back(MetricTotal{metric});
}

MetricTotal Audit::total(const std::string& metric) const {
  for (const MetricTotal& total : totals_) {
    if (total.metric.name == metric) return total;
  }
  return {};
}

std::optional<double> Audit::explained_percent() const {
  if (kernel_cpu_ns_.value_or(0) <= 0) return std::nullopt;
  return percent(explained_ns_, *kernel_cpu_ns_);
}

std::optional<double> Audit::whole_stacks_percent() const {
  // Other tools' formats do not say whether a stack is whole.
  if (total("cpu").samples == 0 || placed_ns_ == 0 || (!kernel_cpu_ns_ && cut_ns_ == 0))
    return std::nullopt;
  return percent(placed_ns_ - cut_ns_, placed_ns_);
}

std::optional<double> Audit::recovered_stacks_percent() const {
  if (walks_ == 0) return std::nullopt;
  return percent(recovered_walks_, walks_);
}

std::optional<double> Audit::unknown_wakers_percent() const {
  const std::int64_t path_ns = total("critical").value;
  if (path_ns == 0) return std::nullopt;
  return percent(critical_unknown_ns_, path_ns);
}

Audit audit_of(const model::Profile& profile) {
  Audit audit;
  audit.add(profile);
  return audit;
}

}  // namespace sonde::query
