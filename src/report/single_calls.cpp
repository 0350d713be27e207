#include "report/single_calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "query/names.h"
#include "query/resources.h"

namespace sonde::report {
namespace {

// The innermost first.
std::vector<const model::Function*> functions_on(const model::Profile& profile,
                                                 model::StackId stack) {
  std::vector<const model::Function*> functions;
  for (; stack; stack = profile.stacks[stack].caller) {
    for (const model::Frame& frame : profile.frames_of(profile.stacks[stack].location))
      functions.push_back(&profile.functions[frame.function]);
  }
  return functions;
}

}  // namespace

std::vector<Column> latency_columns() {
  return {{"median_ns", "Median", Kind::kLatency, 2},
          {"p99_ns", "99%", Kind::kLatency, 2},
          {"max_ns", "Max", Kind::kLatency}};
}

std::vector<Cell> latency_cells(const query::Latencies* latencies) {
  if (!latencies) return std::vector<Cell>(latency_columns().size());
  return {latencies->quantile_ns(0.5), latencies->quantile_ns(0.99), latencies->longest_ns()};
}

std::string describe_thread(const model::Profile& profile, model::ThreadId thread) {
  return fmt::format("{} (tid {})", profile.threads[thread].name, profile.threads[thread].tid);
}

std::string folded_stack(const model::Profile& profile, model::StackId stack) {
  std::vector<std::string> names;
  for (const model::Function* function : functions_on(profile, stack))
    names.push_back(function->name);
  std::ranges::reverse(names);
  return join(names, ";");
}

std::string describe_callers(const model::Profile& profile, model::StackId stack) {
  constexpr std::size_t kMostCallers = 12;
  std::vector<std::string> names;
  const auto functions = functions_on(profile, stack);
  query::Layer nearest = query::Layer::kRuntime;
  for (const model::Function* function : functions)
    nearest = std::min(nearest, query::layer_of(profile, *function));
  for (const model::Function* function : functions) {
    if (query::layer_of(profile, *function) > nearest) continue;
    names.push_back(query::without_template_arguments(function->name));
    if (function->name == "main" || names.size() == kMostCallers) break;
  }
  return join(names, " < ");
}

}  // namespace sonde::report
