#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"

namespace sonde::query {

struct MetricTotal {
  model::Metric metric;
  std::int64_t value = 0;
  std::int64_t samples = 0;  // rows, but for those that no sample placed
};

// How far the figures of one or more profiles can be trusted. Give it each profile before any
// filter or summing changes the samples.
class Audit {
 public:
  void add(const model::Profile& profile);
  // The two halves of add(), for a profile whose samples come in parts.
  void add_samples(const model::Profile& profile);
  void add_runs(const model::Profile& profile);

  // Sums such as `cpu` are listed too.
  const std::vector<MetricTotal>& totals() const { return totals_; }
  MetricTotal total(const std::string& metric) const;

  // What the kernel counted, in the runs that have such a count.
  std::optional<std::int64_t> kernel_cpu_ns() const { return kernel_cpu_ns_; }
  // The share of that count which samples place in some stack.
  std::optional<double> explained_percent() const;
  // Whether the runs were so short that chance decides explained_percent().
  bool too_short_to_judge() const;
  // The share of sampled CPU time whose stacks reached their root.
  std::optional<double> whole_stacks_percent() const;
  // The share of the samples whose stacks did so through code without unwind data.
  std::optional<double> recovered_stacks_percent() const;
  // The share of the critical path that is waits whose waker is not known.
  std::optional<double> unknown_wakers_percent() const;
  std::uint64_t lost_samples() const { return lost_samples_; }
  const std::vector<model::MissedProcess>& missed_processes() const { return missed_processes_; }

  // Those that the recordings hold, and one for each figure above that is poor.
  std::vector<model::Warning> warnings() const;
  // For output of one metric alone: leaves out the warnings that cannot concern it.
  void narrow_to(const model::Metric& metric);

 private:
  MetricTotal& total_for(const model::Metric& metric);

  bool is_unplaced_time_explained() const;
  std::optional<model::Warning> unexplained_time() const;
  std::optional<model::Warning> cut_stacks() const;
  std::optional<model::Warning> missing_lines() const;
  std::optional<model::Warning> full_buffers() const;

  std::vector<MetricTotal> totals_;
  std::optional<std::int64_t> kernel_cpu_ns_;
  std::int64_t explained_ns_ = 0;
  std::int64_t placed_ns_ = 0;  // in all runs, also those without a kernel count
  std::int64_t cut_ns_ = 0;
  std::int64_t cut_samples_ = 0;
  std::int64_t without_lines_ns_ = 0;
  std::int64_t critical_unknown_ns_ = 0;
  std::map<std::string, std::int64_t> cut_ns_by_module_;  // by where the walk ended
  std::int64_t longest_period_ns_ = 0;
  std::size_t processes_ = 0;
  std::uint64_t walks_ = 0;
  std::uint64_t recovered_walks_ = 0;
  std::uint64_t lost_samples_ = 0;
  std::vector<model::MissedProcess> missed_processes_;
  std::vector<model::Warning> stored_warnings_;
  bool stacks_matter_ = true;
};

Audit audit_of(const model::Profile& profile);

}  // namespace sonde::query
