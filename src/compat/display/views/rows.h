#pragma once

// What several views need to make their rows.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compat/display/views/table.h"

namespace sonde::compat::display {

using SeriesCosts = std::vector<query::Cost>;

// Joins what `costs_of(tree)` gives for each series.
template <typename Key, typename CostsOf>
std::map<Key, SeriesCosts> costs_in_each_series(const Scope& scope, CostsOf costs_of) {
  std::map<Key, SeriesCosts> joined;
  for (std::size_t series = 0; series < scope.series_count(); ++series) {
    for (const auto& [key, cost] : costs_of(scope.tree(series))) {
      joined.try_emplace(key, scope.series_count()).first->second[series] = cost;
    }
  }
  return joined;
}

// For things that have no callees, so that both flavors are the same.
void add_to(SeriesCosts& costs, const Scope& scope, std::size_t series, std::int64_t value);

// Empty costs stand for zeros.
Row function_row(Session& session, model::FunctionId function, SeriesCosts costs = {});
std::vector<Row> function_rows(Session& session);

// `main + 0x00000053, line 32 in "main.c"`
std::string instruction_name(Session& session, model::LocationId location);

// A command's `NAME [N]`: a name that may have spaces, and which of its bearers is meant.
struct Wanted {
  explicit Wanted(const Words& words);

  std::string name;
  std::optional<std::uint64_t> number;
};
// None if no sample touches a function of that name. Of several it takes the wanted one, or else
// lists them on stderr and takes the first.
std::optional<model::FunctionId> find_function(Session& session, const Wanted& wanted);
model::FunctionId require_function(Session& session, const Words& words);

// Throws an Error unless the experiments hold heap or I/O data.
void require_family(const Session& session, Family family);

// The experiment that the words name, or all.
std::vector<const Experiment*> chosen_experiments(const Session& session, const Words& words);

}  // namespace sonde::compat::display
