// Totals by thread, CPU, second or any other expression.

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "compat/display/views/print_modes.h"
#include "compat/display/views/rows.h"
#include "compat/display/views/views.h"

namespace sonde::compat::display {
namespace {

// Some expressions keep an experiment's number above their low half.
constexpr int kHalf = 32;

const Experiment& experiment_with(const Session& session, std::uint64_t id) {
  return session.experiments().all()[id - 1];
}

// Those of the other groups that are compared with it.
std::vector<const Experiment*> counterparts(const Session& session, std::uint32_t id) {
  std::vector<const Experiment*> found;
  for (const Experiment& other : session.experiments().all()) {
    if (other.baseline == id && other.id != id) found.push_back(&other);
  }
  return session.comparison() == Comparison::kOff ? decltype(found)() : found;
}

std::string thread_name(const Session& session, std::uint64_t key) {
  std::string name =
      fmt::format("Process {}, Thread {}", key >> kHalf, static_cast<std::uint32_t>(key));
  for (const Experiment* other : counterparts(session, key >> kHalf)) {
    name += fmt::format(" [ Group {}  Process {} ]", other->source->group, other->id);
  }
  return name;
}

std::string process_name(const Session& session, std::uint64_t id) {
  const model::Process& process = *experiment_with(session, id).process;
  std::string name = fmt::format("{}, Process {:3}, PID {}", process.name, id, process.pid);
  for (const Experiment* other : counterparts(session, id)) {
    name += fmt::format(" [ Group {},  Process {}, PID {} ]", other->source->group, other->id,
                        other->process->pid);
  }
  return name;
}

std::string experiment_name(const Session& session, std::uint64_t id) {
  const Experiment& experiment = experiment_with(session, id);
  std::string_view role = experiment.source->group == 0 ? "[Baseline]     " : "[Comparison]   ";
  if (session.comparison() == Comparison::kOff) role = "";
  return fmt::format("{}Base Experiment {}, Process {}, PID {}, {}", role, experiment.founder, id,
                     experiment.process->pid, experiment.process->name);
}

std::string scaled(std::uint64_t value, std::uint64_t factor,
                   std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; value >= factor && unit + 1 < units.size(); ++unit) value /= factor;
  return fmt::format("{}{}", value, units[unit]);
}

std::string size_class_name(const Session& /*session*/, std::uint64_t limit) {
  constexpr std::uint64_t kKibi = 1024;
  constexpr std::array<std::string_view, 6> kUnits = {"", "KB", "MB", "GB", "TB", "PB"};
  if (limit == kUnknownValue) return "<Unknown>";
  if (limit <= 1) return fmt::format("{:>5} {}", limit, limit == 1 ? "Byte" : "Bytes");
  return fmt::format("{:>5} < n <= {:>5}{}", scaled(limit / kSizeClassStep, kKibi, kUnits),
                     scaled(limit, kKibi, kUnits), limit < kKibi ? " Bytes" : "");
}

std::string duration_class_name(const Session& /*session*/, std::uint64_t limit) {
  constexpr std::uint64_t kThousand = 1000;
  constexpr std::array<std::string_view, 4> kUnits = {"ns", "us", "ms", "s"};
  if (limit == 0) return "   0s";
  const std::string lower = limit == kShortestDurationClass
                                ? "0s"
                                : scaled(limit / kDurationClassStep, kThousand, kUnits);
  return fmt::format("{:>5} < n <= {:>5}", lower, scaled(limit, kThousand, kUnits));
}

struct BuiltIn {
  std::string_view name;
  std::string_view expression;
  std::string (*name_of)(const Session&, std::uint64_t key);
};

constexpr std::array<BuiltIn, 9> kBuiltIn = {{
    {"Threads", "(EXPID_CMP<<32) | THRID", thread_name},
    {"CPUs", "CPUID",
     [](const Session&, std::uint64_t cpu) {
       return cpu == kUnknownValue ? "<Unknown>" : fmt::format("CPU {}", cpu);
     }},
    {"Samples", "SAMPLE_MAP",
     [](const Session&, std::uint64_t sample) { return fmt::format("Sample {}", sample); }},
    {"GCEvents", "GCEVENT_MAP",
     [](const Session&, std::uint64_t) { return std::string("Not in any GCEvent"); }},
    {"Seconds", "TSTAMP/1000000000",
     [](const Session&, std::uint64_t second) {
       return fmt::format("Second of execution {}", second);
     }},
    {"Processes", "EXPID_CMP", process_name},
    {"Experiment_IDs", "EXPID", experiment_name},
    {"Datasize", "SIZE_CLASS", size_class_name},
    {"Duration", "DURATION_CLASS", duration_class_name},
}};

std::vector<IndexObject> index_objects(const Session& session) {
  std::vector<IndexObject> objects = session.settings.index_objects;
  for (const BuiltIn& object : kBuiltIn | std::views::reverse) {
    objects.insert(objects.begin(), {std::string(object.name), std::string(object.expression)});
  }
  return objects;
}

std::optional<IndexObject> find_index_object(const Session& session, const std::string& name) {
  for (const IndexObject& object : index_objects(session)) {
    if (equal_in_any_case(object.name, name)) return object;
  }
  return std::nullopt;
}

std::string name_of(const Session& session, const IndexObject& object, std::uint64_t key) {
  const auto* built_in = std::ranges::find(kBuiltIn, object.name, &BuiltIn::name);
  if (built_in != kBuiltIn.end()) return built_in->name_of(session, key);
  return key == kUnknownValue ? "<Unknown>" : fmt::format("{0} {1:#018x} ({1})", object.name, key);
}

}  // namespace

void show_index_object(Session& session, const Words& words) {
  const std::optional<IndexObject> object = find_index_object(session, words.front());
  if (!object) throw Error("there is no index object '{}'; see indxobj_list", words.front());
  Expression expression = parse_expression(object->expression);
  if (expression.needs_each_call()) session.need_each_call();
  Scope& scope = session.scope();
  Evaluator evaluator = scope.evaluator(std::move(expression));
  std::map<std::uint64_t, SeriesCosts> costs;
  scope.visit([&](const Event& event, std::size_t series, std::int64_t value) {
    add_to(costs[evaluator.evaluate(event).value_or(kUnknownValue)], scope, series, value);
  });

  std::vector<Row> rows;
  rows.reserve(costs.size());
  // The rank wraps around, which puts <Unknown> first.
  for (auto& [key, cost] : costs) {
    rows.push_back(
        {.name = name_of(session, *object, key), .costs = std::move(cost), .rank = key + 1});
  }
  print_table(session, "Objects", session.metrics.as(Flavor::kExclusive), std::move(rows));
}

void list_index_objects(Session& session, const Words& /*words*/) {
  session.print(" Index Object Types Available:\n");
  for (const IndexObject& object : index_objects(session)) {
    session.print("  {} \t({})\n", object.name, printable(object.expression));
  }
}

void define_index_object(Session& session, const Words& words) {
  const std::string& name = words.front();
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_';
  };
  if (name.empty() || !std::ranges::all_of(name, is_allowed)) {
    throw Error("an index object's name has only letters, digits and _, unlike '{}'", name);
  }
  if (find_index_object(session, name)) throw Error("the index object '{}' exists already", name);
  parse_expression(words[1]);
  session.settings.index_objects.push_back({name, words[1]});
}

}  // namespace sonde::compat::display
