#include "top/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "model/merge.h"
#include "query/audit.h"
#include "query/costs.h"
#include "query/filter.h"

namespace sonde::top {
namespace {

// A self time that shows as 0.0% counts as none. Stray samples would else crowd out the callers.
std::vector<Row> sorted(std::vector<Row> rows, bool is_by_total, std::int64_t cpu_ns = 0) {
  constexpr std::int64_t kHalfTenthsOfPercent = 2000;
  std::ranges::sort(rows, {}, [&](const Row& row) {
    const std::int64_t self = row.cost.self < cpu_ns / kHalfTenthsOfPercent ? 0 : row.cost.self;
    return std::tuple(is_by_total ? -row.cost.total : -self, -row.cost.total,
                      std::string_view(row.name));
  });
  return rows;
}

}  // namespace

Figures::Figures(const std::deque<model::Profile>& intervals, bool is_only_own_code) {
  if (intervals.empty()) return;
  model::Merger merger(model::MergeSamples::kKeepEach);
  for (const model::Profile& interval : intervals) merger.add(interval);
  sum_ = std::move(merger).take();
  for (const model::Run& run : sum_.runs) elapsed_ns_ += run.duration_ns;
  const std::vector<model::Warning> warnings = query::audit_of(sum_).warnings();
  if (!warnings.empty()) warning_ = printable(warnings.front().cause);
  query::ProfileFilter({.mine = is_only_own_code}).apply(sum_);
  tree_ = query::stack_tree(sum_, "cpu");
}

Row Figures::row_of(model::FunctionId function, const query::Cost& cost) const {
  if (!function) return {"[no caller]", "", cost};
  const model::Function& row = sum_.functions[function];
  return {printable(row.name), printable(sum_.modules[row.module].name()), cost};
}

std::vector<Row> Figures::functions(bool is_by_total) const {
  std::vector<Row> rows;
  for (const auto& [function, cost] : query::function_costs(sum_, tree_)) {
    rows.push_back(row_of(function, cost));
  }
  return sorted(std::move(rows), is_by_total, cpu_ns());
}

std::vector<Row> Figures::callers_of(const Row& function) const {
  std::vector<Row> rows;
  for (const auto& [call, cost] : query::call_costs(sum_, tree_)) {
    if (row_of(call.callee, cost).is_same(function)) rows.push_back(row_of(call.caller, cost));
  }
  return sorted(std::move(rows), true);
}

std::vector<Row> Figures::threads() const {
  Table<std::int64_t, model::ThreadId> times(sum_.threads.size());
  for (const model::SampleTable* table : sum_.tables_of("cpu")) {
    for (std::size_t row = 0; row < table->size(); ++row)
      times[table->thread[row]] += table->value[row];
  }
  // A thread has a row in each interval, and the last has its present name.
  std::map<std::uint32_t, Row> by_tid;
  for (const model::ThreadId id : sum_.threads.ids()) {
    if (times[id] == 0) continue;
    const model::Thread& thread = sum_.threads[id];
    const model::Process& process = sum_.processes[thread.process];
    Row& row = by_tid[thread.tid];
    row.name = fmt::format("{} ({})", printable(thread.name), thread.tid);
    row.owner = fmt::format("{} ({})", printable(process.name), process.pid);
    row.cost.total = row.cost.self += times[id];
  }
  std::vector<Row> rows;
  rows.reserve(by_tid.size());
  for (auto& [tid, row] : by_tid) rows.push_back(std::move(row));
  return sorted(std::move(rows), true);
}

}  // namespace sonde::top
