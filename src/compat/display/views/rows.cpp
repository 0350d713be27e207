#include "compat/display/views/rows.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "query/costs.h"

namespace sonde::compat::display {

void add_to(SeriesCosts& costs, const Scope& scope, std::size_t series, std::int64_t value) {
  costs.resize(scope.series_count());
  costs[series].self += value;
  costs[series].total += value;
}

Row function_row(Session& session, model::FunctionId id, SeriesCosts costs) {
  const Scope& scope = session.scope();
  const model::Function& function = scope.profile().functions[id];
  costs.resize(scope.series_count());
  return {.name = scope.code().name(id, session.settings.names),
          .costs = std::move(costs),
          .size = function.size,
          .object = object_number(function.module),
          .address = function.address,
          .function = id};
}

std::vector<Row> function_rows(Session& session) {
  const Scope& scope = session.scope();
  const auto costs_of = [&](const query::StackTree& tree) {
    return query::function_costs(scope.profile(), tree);
  };
  std::vector<Row> rows;
  for (auto& [id, costs] : costs_in_each_series<model::FunctionId>(scope, costs_of)) {
    rows.push_back(function_row(session, id, std::move(costs)));
  }
  return rows;
}

std::string instruction_name(Session& session, model::LocationId location) {
  const Code& code = session.scope().code();
  const auto file_name = [&](model::SourceFileId file) {
    return file ? base_name(code.profile().files[file].path) : "(unknown)";
  };
  const model::Frame& frame = code.profile().frames_of(location).front();
  const Code::Detail& detail = code.detail(location);
  // The rarely run half of a function may lie before its start.
  std::string name =
      fmt::format("{} {} 0x{:08X}", code.name(frame.function, session.settings.names),
                  detail.offset < 0 ? '-' : '+', std::abs(detail.offset));
  if (frame.line != 0)
    name += fmt::format(", line {} in \"{}\"", frame.line, file_name(frame.file));
  for (const Code::InlinedFrame& inner : detail.inlined) {
    name += fmt::format(" <-- {} {}:{}", inner.function, file_name(inner.file), inner.line);
  }
  return name;
}

Wanted::Wanted(const Words& words)
    : number(words.size() > 1 ? whole_number<std::uint64_t>(words.back()) : std::nullopt) {
  name = join({words.begin(), words.end() - number.has_value()}, " ");
}

std::optional<model::FunctionId> find_function(Session& session, const Wanted& wanted) {
  const model::Profile& profile = session.scope().profile();
  std::vector<model::FunctionId> found;
  for (const model::FunctionId id : profile.functions.ids()) {
    const model::Function& function = profile.functions[id];
    if (wanted.name == function.signature || wanted.name == function.name ||
        (!wanted.name.empty() && wanted.name == function.symbol)) {
      found.push_back(id);
    }
  }
  if (found.empty()) return std::nullopt;
  const auto describe = [&](model::FunctionId id) {
    const model::Function& function = profile.functions[id];
    return fmt::format("{} in {}", session.scope().code().name(id, {.with_object = true}),
                       function.file ? profile.files[function.file].path : "an unknown file");
  };
  std::ranges::sort(found, {}, describe);
  const std::uint64_t number = wanted.number.value_or(1);
  if (number == 0 || number > found.size()) {
    throw Error("there is no function {} named '{}'; give a number from 1 to {}", number,
                wanted.name, found.size());
  }
  if (found.size() > 1 && !wanted.number) {
    fmt::print(stderr, "Taking the first of these; a number after the name takes another.\n");
    for (std::size_t index = 0; index < found.size(); ++index) {
      fmt::print(stderr, "{:>4}) {}\n", index + 1, printable(describe(found[index])));
    }
  }
  return found[number - 1];
}

model::FunctionId require_function(Session& session, const Words& words) {
  const Wanted wanted(words);
  if (const auto found = find_function(session, wanted)) return *found;
  throw Error("no recorded stack has a function '{}'; 'functions' lists the names", wanted.name);
}

void require_family(const Session& session, Family family) {
  if (std::ranges::count(session.experiments().measures(), family, &Measure::family) > 0) return;
  const bool is_heap = family == Family::kHeap;
  throw Error("no experiment holds {} data; record with 'collect app {} on'",
              is_heap ? "heap" : "I/O", is_heap ? "-H" : "-i");
}

std::vector<const Experiment*> chosen_experiments(const Session& session, const Words& words) {
  if (!words.empty() && lower_case(words.front()) != "all") {
    return {&session.experiments().find(words.front())};
  }
  std::vector<const Experiment*> all;
  for (const Experiment& experiment : session.experiments().all()) all.push_back(&experiment);
  return all;
}

}  // namespace sonde::compat::display
