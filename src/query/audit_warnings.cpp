// When an audit is poor, and what to tell the user then.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "base/durations.h"
#include "base/text.h"
#include "model/warnings/audit.h"
#include "model/warnings/gmon.h"
#include "model/warnings/inputs.h"
#include "model/warnings/kernel_engine.h"
#include "model/warnings/node.h"
#include "model/warnings/ticks.h"
#include "query/amount.h"
#include "query/audit.h"
#include "query/metrics.h"

namespace sonde::query {
namespace {

constexpr double kToleratedUnexplainedPercent = 10;
constexpr double kToleratedCutPercent = 5;
constexpr double kToleratedWithoutLinesPercent = 10;
constexpr double kToleratedLostPercent = 1;
// Fewer cut stacks than this are no pattern: a sample may fall into the loader's first steps.
constexpr std::int64_t kFewSamples = 5;
// The kernel accounts in ticks of up to 10 ms, and starts a program before any sample can be taken.
constexpr std::int64_t kClockSlackNs = 30 * kMillisecond;
constexpr std::int64_t kPeriodsOfSlack = 10;
// A process that uses less CPU than this spends much of it on starting and ending.
constexpr std::int64_t kBriefProcessNs = 20 * kMillisecond;

std::int64_t slack_ns(std::int64_t period_ns) {
  return kClockSlackNs + kPeriodsOfSlack * period_ns;
}

// One warning for each reason, however many processes it hit.
std::vector<model::Warning> describe_missed(const std::vector<model::MissedProcess>& processes) {
  constexpr std::size_t kMostNames = 3;
  std::map<std::array<std::string, 3>, std::vector<std::string>> names_by_reason;
  for (const model::MissedProcess& process : processes) {
    names_by_reason[{process.why.cause, process.why.remedy, process.why.code}].push_back(
        fmt::format("{} (pid {})", process.name, process.pid));
  }
  std::vector<model::Warning> warnings;
  for (const auto& [reason, names] : names_by_reason) {
    auto [why, remedy, code] = reason;
    if (names.size() > 1 && why.starts_with("It ")) why.replace(0, 2, "Each");
    warnings.push_back({fmt::format("{} {} not profiled. {}", list_some(names, kMostNames),
                                    names.size() == 1 ? "was" : "were", why),
                        remedy, code});
  }
  return warnings;
}

// The share of stacks that a warning blames on the size of a sample's copy.
double outgrown_percent(const model::Warning& warning) {
  namespace types = model::warnings;
  const bool is_of_copy = types::kStacksOutgrewCopy.matches(warning) ||
                          types::kStacksOutgrewLockedMemory.matches(warning) ||
                          types::kPerfStacksOutgrewCopy.matches(warning);
  return is_of_copy && !warning.arguments.empty()
             ? std::strtod(warning.arguments.front().c_str(), nullptr)
             : 0;
}

}  // namespace

bool Audit::too_short_to_judge() const {
  return kernel_cpu_ns_ && std::max(*kernel_cpu_ns_, explained_ns_) <= slack_ns(longest_period_ns_);
}

// Whether a warning of the recorder already gives the cause.
bool Audit::is_unplaced_time_explained() const {
  const auto has = [this](const auto& type) {
    return std::ranges::any_of(stored_warnings_, type.matcher());
  };
  const auto is_all = [this](std::int64_t time_ns) {
    return percent(time_ns, *kernel_cpu_ns_) >= 100 - kToleratedUnexplainedPercent ||
           *kernel_cpu_ns_ - time_ns <= slack_ns(longest_period_ns_);
  };
  if (has(model::warnings::kInStepWithTick)) return is_all(total("cpu").value);
  return (has(model::warnings::kUnplacedSystemTime) ||
          has(model::warnings::kSystemTimeInStepWithTick)) &&
         is_all(explained_ns_ + total("system").value);
}

std::optional<model::Warning> Audit::unexplained_time() const {
  const std::optional<double> explained = explained_percent();
  if (!explained || std::abs(*explained - 100) <= kToleratedUnexplainedPercent ||
      std::abs(*kernel_cpu_ns_ - explained_ns_) <= slack_ns(longest_period_ns_)) {
    return std::nullopt;
  }
  const std::string sampled = format_time(explained_ns_);
  const std::string counted = format_time(*kernel_cpu_ns_);
  if (*explained > 100) return model::warnings::kTimeOverexplained(sampled, counted);
  if (is_unplaced_time_explained()) return std::nullopt;
  if (!missed_processes_.empty() || full_buffers()) {
    return model::warnings::kTimeMissed(sampled, counted);
  }
  if (processes_ > 1 && *kernel_cpu_ns_ < kBriefProcessNs * static_cast<std::int64_t>(processes_)) {
    return model::warnings::kTimeInBriefProcesses(sampled, counted);
  }
  return model::warnings::kTimeUnexplained(sampled, counted);
}

std::optional<model::Warning> Audit::cut_stacks() const {
  const double cut = percent(cut_ns_, placed_ns_);
  if (!stacks_matter_ || cut <= kToleratedCutPercent || cut_samples_ < kFewSamples)
    return std::nullopt;
  // Unwind tables would not help these.
  if (std::ranges::any_of(stored_warnings_, [&](const model::Warning& warning) {
        return model::warnings::kPerfChainsCut.matches(warning) ||
               2 * outgrown_percent(warning) > cut;
      })) {
    return std::nullopt;
  }
  const auto worst = std::ranges::max_element(cut_ns_by_module_, {},
                                              [](const auto& entry) { return entry.second; });
  constexpr std::string_view kWineSwitches[] = {"ntdll.dll", "ntdll.so", "win32u.dll",
                                                "wow64cpu.dll"};
  if (worst != cut_ns_by_module_.end() && std::ranges::count(kWineSwitches, worst->first) > 0)
    return model::warnings::kWineStacksCut(format_percent(cut));
  const std::string where =
      worst == cut_ns_by_module_.end() ? "" : ", most often in " + worst->first;
  return model::warnings::kStacksCut(format_percent(cut), where);
}

std::optional<model::Warning> Audit::missing_lines() const {
  const double missing = percent(without_lines_ns_, placed_ns_);
  if (missing <= kToleratedWithoutLinesPercent) return std::nullopt;
  return model::warnings::kV8WithoutLines(format_percent(missing));
}

std::optional<model::Warning> Audit::full_buffers() const {
  const double lost =
      percent(lost_samples_, static_cast<double>(lost_samples_) + total("cpu").samples);
  // A perf.data file has a warning of its own, with perf's options.
  const bool is_told =
      std::ranges::any_of(stored_warnings_, model::warnings::kPerfLostSamples.matcher());
  if (lost <= kToleratedLostPercent || is_told) return std::nullopt;
  return model::warnings::kSamplesLost(format_percent(lost));
}

void Audit::narrow_to(const model::Metric& metric) { stacks_matter_ = !counts_calls(metric); }

std::vector<model::Warning> Audit::warnings() const {
  std::vector<model::Warning> all = stored_warnings_;
  if (!stacks_matter_) std::erase_if(all, model::warnings::kInferredStacks.matcher());
  for (const model::Warning& warning : describe_missed(missed_processes_)) all.push_back(warning);
  for (const auto& warning : {full_buffers(), unexplained_time(), cut_stacks(), missing_lines()}) {
    if (warning) all.push_back(*warning);
  }
  return all;
}

}  // namespace sonde::query
