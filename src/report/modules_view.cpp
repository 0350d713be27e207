#include "report/cost_rows.h"

namespace sonde::report {

Listing modules_view(const Subject& subject, const Request& request) {
  const model::Profile& profile = subject.profile;
  const query::StackTree tree = query::stack_tree(profile, subject.metric.name);
  auto costs = as_shown(query::module_costs(profile, tree), subject.metric);

  Listing listing{.columns = cost_columns(subject, request)};
  append(
      listing.columns,
      {{"module", "Module", Kind::kModule}, {"path", "Path", Kind::kPath, 3, true}, {"build_id"}});
  listing.omitted = rank(costs, tree.total, request, request.most(kScreenful),
                         [&](model::ModuleId id) { return profile.modules[id].name(); });
  for (const auto& [id, cost] : costs) {
    const model::Module& module = profile.modules[id];
    Row row = cost_row(cost, tree.total, request);
    append(row.cells, {module.path.empty() ? "[unknown]" : module.name(), module.path,
                       cell_if(!module.build_id.empty(), module.build_id)});
    listing.rows.push_back(std::move(row));
  }
  return listing;
}

}  // namespace sonde::report
