// Functions, lines and instructions: as tables, and as a panel for each.

#include <algorithm>

#include "base/text.h"
#include "compat/display/views/print_modes.h"
#include "compat/display/views/rows.h"
#include "compat/display/views/views.h"
#include "query/amount.h"
#include "query/tally.h"

namespace sonde::compat::display {
namespace {

// A row for each name that `name_of(location)` gives, with the first address that has it. Going by
// names matches the code of different builds.
template <typename NameOf>
std::vector<Row> location_rows(Session& session, NameOf name_of) {
  const Scope& scope = session.scope();
  const model::Profile& profile = scope.profile();
  std::vector<Row> candidates;
  std::map<std::pair<model::FunctionId, std::string>, std::size_t> known;
  Table<std::size_t, model::LocationId> row_of;
  for (const model::LocationId id : profile.locations.ids()) {
    const model::FunctionId function = profile.frames_of(id).front().function;
    const auto [entry, is_new] = known.try_emplace({function, name_of(id)}, candidates.size());
    const model::Location& location = profile.locations[id];
    if (is_new) {
      candidates.push_back({.name = entry->first.second,
                            .object = object_number(location.module),
                            .address = location.address,
                            .function = function});
    }
    std::uint64_t& address = candidates[entry->second].address;
    address = std::min(address, location.address);
    row_of.add(entry->second);
  }

  const auto costs_of = [&](const query::StackTree& tree) {
    return query::tally<std::size_t>(tree, [&](model::LocationId location, model::LocationId,
                                               auto add) { add(row_of[location]); });
  };
  std::vector<Row> rows;
  for (auto& [index, costs] : costs_in_each_series<std::size_t>(scope, costs_of)) {
    rows.push_back(std::move(candidates[index]));
    rows.back().costs = std::move(costs);
  }
  return rows;
}

std::vector<Row> line_rows(Session& session) {
  const Code& code = session.scope().code();
  return location_rows(session, [&](model::LocationId location) {
    const model::Frame& frame = code.profile().frames_of(location).front();
    const std::string function = code.name(frame.function, session.settings.names);
    if (frame.line == 0 || !frame.file) {
      return fmt::format("<Function: {}, instructions without line numbers>", function);
    }
    return fmt::format("{}, line {} in \"{}\"", function, frame.line,
                       base_name(code.profile().files[frame.file].path));
  });
}

std::vector<Row> instruction_rows(Session& session) {
  return location_rows(session,
                       [&](model::LocationId id) { return instruction_name(session, id); });
}

// Every metric, whatever the tables show.
class Panels {
 public:
  explicit Panels(Session& session)
      : session_(session),
        total_(total_row(session)),
        columns_(session, every_metric(session.experiments().measures())) {
    for (const Column& column : columns_.all()) {
      if (column.metric.flavor == Flavor::kNone) continue;
      label_width_ = std::max(label_width_, label_of(column).size());
      value_width_ = std::max(value_width_, text_of(column, total_).size());
    }
  }

  void print(const Row& row) {
    session_.print("{}\n", printable(row.name));
    for (const Column& column : columns_.all()) {
      if (column.metric.flavor == Flavor::kNone) continue;
      const double share = query::percent(column.value(row), column.value(total_));
      field(label_of(column), fmt::format("{:>{}} ({:>5}%)", text_of(column, row), value_width_,
                                          format_fixed(share, 1)));
    }
    field("Size", fmt::format("{:>{}}", row.size, value_width_));
    field("PC Address", row.address_text());
    print_origin(row);
  }

 private:
  static MetricList every_metric(const std::vector<Measure>& measures) {
    MetricList list;
    for (const Measure& measure : measures) {
      if (measure.is_quotient()) continue;
      list.metrics.push_back({measure, Flavor::kExclusive});
      list.metrics.push_back({measure, Flavor::kInclusive});
    }
    return list;
  }

  static std::string label_of(const Column& column) {
    return column.metric.title() + (column.group.empty() ? "" : " in " + column.group);
  }

  static std::string text_of(Column column, const Row& row) {
    column.comparison = Comparison::kOff;
    return column.value_text(row);
  }

  void print_origin(const Row& row) {
    const model::Profile& profile = session_.scope().profile();
    const model::Function function =
        row.function ? profile.functions[row.function] : model::Function();
    const std::string object = row.function ? profile.modules[function.module].path : row.name;
    field("Source File", function.file ? profile.files[function.file].path : "(unknown)");
    field("Object File", function.file ? object : "(unknown)");
    field("Load Object", object);
    field("Mangled Name", function.symbol == function.signature ? "" : function.symbol);
    field("Aliases", "");
  }

  void field(const std::string& label, const std::string& text) {
    session_.print("\t{:>{}}:{}{}\n", printable(label), label_width_, text.empty() ? "" : " ",
                   printable(text));
  }

  Session& session_;
  Row total_;
  Columns columns_;
  std::size_t label_width_ = 0;
  std::size_t value_width_ = 0;
};

void print_panels(Session& session, std::string_view what, std::vector<Row> rows) {
  Columns(session, session.metrics).arrange(rows, total_row(session));
  session.print("{} sorted by metric: {}\n", what, printable(session.metrics.sort_title()));
  Panels panels(session);
  for (const Row& row : limited(session, rows)) {
    session.print("\n");
    panels.print(row);
  }
}

}  // namespace

void show_functions(Session& session, const Words& /*words*/) {
  print_table(session, "Functions", session.metrics, function_rows(session));
}

void show_lines(Session& session, const Words& /*words*/) {
  print_table(session, "Lines", session.metrics, line_rows(session));
}

void show_pcs(Session& session, const Words& /*words*/) {
  print_table(session, "PCs", session.metrics, instruction_rows(session));
}

void summarize_functions(Session& session, const Words& /*words*/) {
  print_panels(session, "Functions", function_rows(session));
}

void summarize_function(Session& session, const Words& words) {
  if (words.front() == "<Total>") return Panels(session).print(total_row(session));
  const model::FunctionId function = require_function(session, words);
  const std::vector<Row> rows = function_rows(session);
  const auto row = std::ranges::find(rows, function, &Row::function);
  Panels(session).print(row == rows.end() ? function_row(session, function) : *row);
}

void summarize_lines(Session& session, const Words& /*words*/) {
  print_panels(session, "Objects", line_rows(session));
}

void summarize_pcs(Session& session, const Words& /*words*/) {
  print_panels(session, "Objects", instruction_rows(session));
}

}  // namespace sonde::compat::display
