#pragma once

// What the views of self and total values have in common.

#include <algorithm>
#include <tuple>

#include "query/costs.h"
#include "query/metrics.h"
#include "report/view.h"

namespace sonde::report {

// The rows that a terminal gets by default.
inline constexpr std::size_t kScreenful = 30;

// Self and total, each with its share. With `bar`, text also draws the share that sets the order.
std::vector<Column> cost_columns(const Subject& subject, const Request& request, bool bar = true);
// A row that starts with the cells of those columns.
Row cost_row(query::Cost cost, std::int64_t whole, const Request& request);

// The columns that name a function. They come last, where a long name disturbs nothing.
class FunctionColumns {
 public:
  FunctionColumns(const model::Profile& profile, const Request& request);

  void add_to(Listing& listing, const std::string& title = "Function") const;
  void fill(Row& row, model::FunctionId id, bool inlined) const;
  void fill(Row& row, model::FunctionId id) const { fill(row, id, only_inlined_[id.index()]); }

  std::string_view name(model::FunctionId id) const { return names_[id]; }

 private:
  const model::Profile& profile_;
  bool for_text_;
  Table<std::string_view, model::FunctionId> names_;
  std::vector<bool> only_inlined_;
};

template <typename Item>
void append(std::vector<Item>& items, std::initializer_list<std::type_identity_t<Item>> more) {
  items.insert(items.end(), more);
}

// For a count of calls, makes each total the self value, since a total would add the calls made
// to the calls received.
template <typename Key>
query::Costs<Key> as_shown(query::Costs<Key> costs, const model::Metric& metric) {
  if (!query::counts_calls(metric)) return costs;
  for (auto& [key, cost] : costs) cost.total = cost.self;
  return costs;
}

// Sorts by the request's order and cuts to `most` entries, and to those of --min-percent. Returns
// how many the limit cut. `name_of(key)` settles ties, so that equal inputs give equal reports.
template <typename Key, typename NameOf>
std::size_t rank(query::Costs<Key>& costs, std::int64_t whole, const Request& request,
                 std::size_t most, NameOf name_of) {
  const auto weights = [&](const query::Cost& cost) {
    if (request.order == Order::kName) return std::pair<std::int64_t, std::int64_t>();
    return request.order == Order::kSelf ? std::pair(cost.self, cost.total)
                                         : std::pair(cost.total, cost.self);
  };
  std::erase_if(costs, [&](const auto& entry) {
    const query::Cost& cost = entry.second;
    const double value = request.order == Order::kSelf ? cost.self : cost.total;
    return cost == query::Cost() ||
           (request.min_percent && 100 * value < *request.min_percent * whole);
  });
  std::ranges::stable_sort(costs, [&](const auto& a, const auto& b) {
    if (weights(a.second) != weights(b.second)) return weights(a.second) > weights(b.second);
    return name_of(a.first) < name_of(b.first);
  });
  const std::size_t cut = costs.size() - std::min(costs.size(), most);
  costs.resize(costs.size() - cut);
  return cut;
}

// The functions that the request names, or all, in its order.
query::Costs<model::FunctionId> ranked_functions(const Subject& subject, const Request& request,
                                                 const query::StackTree& tree, std::size_t most,
                                                 std::size_t& omitted);

}  // namespace sonde::report
