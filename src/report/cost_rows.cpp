#include "report/cost_rows.h"

#include "query/amount.h"
#include "query/names.h"

namespace sonde::report {

std::vector<Column> cost_columns(const Subject& subject, const Request& request, bool bar) {
  const bool calls = query::counts_calls(subject.metric);
  const bool by_total = request.order == Order::kTotal;
  return {{"self", calls ? "Calls" : "Self", Kind::kAmount, by_total ? 2 : 1},
          {"self_percent", "Self%", Kind::kPercent},
          {"total", title_if(!calls, "Total"), Kind::kAmount, by_total ? 1 : 2},
          {"total_percent", title_if(!calls, "Total%"), Kind::kPercent},
          {"", title_if(bar, ""), Kind::kBar, 5}};
}

Row cost_row(query::Cost cost, std::int64_t whole, const Request& request) {
  const double self = query::percent(cost.self, whole);
  const double total = query::percent(cost.total, whole);
  return {
      .cells = {cost.self, self, cost.total, total, request.order == Order::kTotal ? total : self}};
}

FunctionColumns::FunctionColumns(const model::Profile& profile, const Request& request)
    : profile_(profile),
      for_text_(request.is_text()),
      names_(query::distinct_names(profile)),
      only_inlined_(query::only_inlined(profile)) {}

void FunctionColumns::add_to(Listing& listing, const std::string& title) const {
  append(listing.columns, {{"module", "Module", Kind::kModule, 3, true},
                           {"function", title, Kind::kName},
                           {"signature"},
                           {"inlined", {}, Kind::kFlag}});
}

void FunctionColumns::fill(Row& row, model::FunctionId id, bool inlined) const {
  const model::Function& function = profile_.functions[id];
  append(row.cells, {profile_.modules[function.module].name(),
                     for_text_ ? std::string(names_[id]) : function.name,
                     cell_if(!for_text_, function.signature), inlined});
  if (inlined) row.suffix += " (inlined)";
}

query::Costs<model::FunctionId> ranked_functions(const Subject& subject, const Request& request,
                                                 const query::StackTree& tree, std::size_t most,
                                                 std::size_t& omitted) {
  const model::Profile& profile = subject.profile;
  auto costs = as_shown(query::function_costs(profile, tree), subject.metric);
  if (!request.function.empty()) {
    const query::FunctionSet wanted = query::find_functions(profile, request.function);
    std::erase_if(costs, [&](const auto& entry) { return !wanted.holds(entry.first); });
  }
  omitted = rank(costs, tree.total, request, most, [&](model::FunctionId id) {
    return std::string_view(profile.functions[id].signature);
  });
  return costs;
}

}  // namespace sonde::report
