#include <algorithm>
#include <array>

#include "base/text.h"
#include "html/documents.h"
#include "html/json.h"
#include "html/label_index.h"
#include "html/phase_index.h"
#include "html/trace_json.h"
#include "query/amount.h"
#include "query/costs.h"
#include "query/metrics.h"
#include "query/names.h"
#include "query/own_code.h"
#include "query/resources.h"
#include "query/timeline.h"
#include "report/missing_lines.h"

namespace sonde::html {
namespace {

using model::Profile;

Json json_of(const Summary& summary) {
  const query::Audit& audit = summary.audit;
  Json samples = Json::object();
  for (const query::MetricTotal& total : audit.totals()) {
    samples[printable(total.metric.name)] = total.samples;
  }
  const auto json_of_fact = [](const auto& fact) {
    return Json::array({fact.first, printable(fact.second)});
  };
  const auto json_of_warning = [](const model::Warning& warning) {
    return Json{{"cause", printable(warning.cause)}, {"remedy", printable(warning.remedy)}};
  };
  Json json = {{"command", printable(summary.command)},
               {"description", printable(summary.description)},
               {"facts", array_of(summary.facts, json_of_fact)},
               {"samples", samples},
               {"kernelCpuNs", or_null(audit.kernel_cpu_ns())},
               {"tooShortToJudge", audit.too_short_to_judge()},
               {"explainedPercent", or_null(audit.explained_percent())},
               {"wholeStacksPercent", or_null(audit.whole_stacks_percent())},
               {"lostSamples", audit.lost_samples()},
               {"missedProcesses", audit.missed_processes().size()},
               {"warnings", array_of(audit.warnings(), json_of_warning)}};
  if (const auto recovered = audit.recovered_stacks_percent())
    json["recoveredStacksPercent"] = *recovered;
  return json;
}

Json metrics_of(const Page& page) {
  std::vector<model::Metric> metrics = query::metrics_of(page.profile);
  if (std::ranges::count(metrics, page.metric.name, &model::Metric::name) == 0) {
    metrics.push_back(page.metric);
  }
  std::erase_if(metrics, [&](const model::Metric& metric) {
    return page.difference && !page.difference->by_metric.contains(metric.name);
  });
  return array_of(metrics, [](const model::Metric& metric) {
    return Json{
        {"name", printable(metric.name)},       {"unit", query::unit_name(metric.unit)},
        {"partOf", printable(metric.part_of)},  {"family", model::family_of(metric).name},
        {"sampled", query::is_sampled(metric)}, {"countsCalls", query::counts_calls(metric)}};
  });
}

Json time_of(const Page& page, const Slicing& slicing) {
  if (slicing.slice_ns == 0) return nullptr;
  return {{"sliceNs", slicing.slice_ns},
          {"slices", slicing.slices},
          {"thinned", slicing.thinned},
          {"shortestBarNs", query::shortest_slice_ns(page.profile)}};
}

void add_tasks(const Profile& profile, Json& json) {
  json["processes"] = array_of(profile.processes, [&](const model::Process& process) {
    return Json{{"name", printable(process.name)},
                {"command", printable(join(process.command, " "))},
                {"startNs", process.start_ns},
                {"endNs", process.end_ns},
                {"pid", process.pid},
                {"rank", or_null(profile.runs[process.run].rank)}};
  });
  json["threads"] = array_of(profile.threads, [](const model::Thread& thread) {
    return Json{{"name", printable(thread.name)},
                {"tid", thread.tid},
                {"process", number_of(thread.process)}};
  });
}

void add_names(const Page& page, Json& json) {
  const Profile& profile = page.profile;
  const query::FunctionSet own = query::own_functions(profile, page.own_folders);
  const query::FunctionSet markers = query::markers_to_keep(profile);
  json["foldersWereNamed"] = !page.own_folders.empty();
  json["modules"] = array_of(profile.modules,
                             [](const model::Module& module) { return printable(module.name()); });
  json["files"] =
      array_of(profile.files, [](const model::SourceFile& file) { return printable(file.path); });
  const auto names = query::distinct_names(profile);
  const std::vector<bool> inlined = query::only_inlined(profile);
  json["functions"] = array_of(profile.functions.ids(), [&](model::FunctionId id) {
    const model::Function& function = profile.functions[id];
    return Json{{"name", printable(names[id])},
                {"signature", function.signature == names[id] ? "" : printable(function.signature)},
                {"module", number_of(function.module)},
                {"file", number_of(function.file)},
                {"line", function.line},
                {"inlined", inlined[id.index()]},
                {"own", own.holds(id)},
                {"kept", own.holds(id) || markers.holds(id)},
                {"python", function.language == model::Language::kPython},
                {"layer", static_cast<int>(query::layer_of(profile, function))},
                {"marker", report::meaning_of_marker(profile, id)}};
  });
}

void add_stacks(const Profile& profile, Json& json, Columns& columns) {
  const auto function = [](const model::Frame& frame) { return number_of(frame.function); };
  const auto file = [](const model::Frame& frame) { return number_of(frame.file); };
  const auto line = [](const model::Frame& frame) { return frame.line; };
  json["frames"] = {{"function", add_column(profile.frames, function, columns)},
                    {"file", add_column(profile.frames, file, columns)},
                    {"line", add_column(profile.frames, line, columns)}};

  const auto frame_count = [](const model::Location& location) { return location.frame_count; };
  json["frameCounts"] = add_column(profile.locations, frame_count, columns);

  const auto distance = [&](model::StackId id) {
    const model::StackId caller = profile.stacks[id].caller;
    return caller ? id.index() - caller.index() : 0;
  };
  const auto location = [](const model::Stack& stack) { return number_of(stack.location); };
  json["stacks"] = {{"distanceToCaller", add_column(profile.stacks.ids(), distance, columns)},
                    {"location", add_column(profile.stacks, location, columns)}};
}

void add_frame_choice(const Page& page, Json& json, Columns& columns) {
  constexpr std::array kChoices = {"mixed", "native", "all"};  // in the order of query::Frames
  json["firstFrames"] = kChoices[static_cast<int>(page.first_frames.value_or(query::Frames::kAll))];
  Numbers roles;
  if (page.first_frames) {
    for (const query::FrameRole role : query::frame_roles(page.profile))
      roles.push_back(static_cast<int>(role));
  }
  json["frameRoles"] = add_column(roles, columns);
}

Json json_of(const model::SampleTable& table, const PhaseIndex& phases, LabelIndex& labels,
             const Slicing& slicing, Columns& columns) {
  Numbers phase_names;
  Numbers label_sets;
  Numbers threads;
  Numbers row_counts;
  Numbers stack_steps;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const bool is_first = row == 0 || table.thread[row] != table.thread[row - 1];
    if (is_first) {
      threads.push_back(number_of(table.thread[row]));
      row_counts.push_back(0);
    }
    ++row_counts.back();
    phase_names.push_back(phases.phase_of(table[row]));
    label_sets.push_back(labels.set_of(table[row]));
    stack_steps.push_back(table.stack[row].index() - (is_first ? 0 : table.stack[row - 1].index()));
  }
  const auto slice = [&](std::int64_t time_ns) {
    return slicing.slice_ns == 0 ? 0 : time_ns / slicing.slice_ns;
  };
  return {{"metric", printable(table.metric.name)},
          {"partOf", printable(table.metric.part_of)},
          {"threads", add_column(threads, columns)},
          {"rowCounts", add_column(row_counts, columns)},
          {"stackStep", add_column(stack_steps, columns)},
          {"slice", add_column(table.time_ns, slice, columns)},
          {"resource", add_column(table.resource, number_of<model::Resource>, columns)},
          {"phase", add_column(phase_names, columns)},
          {"labels", add_column(label_sets, columns)},
          {"value", add_column(table.value, columns)}};
}

Json json_of(const query::Comparison& comparison, model::Unit unit) {
  const auto json_of_change = [unit](const query::Change& change) {
    return Json{{"before", change.before},
                {"after", change.after},
                {"noise", or_null(change.noise)},
                {"verdict", change.verdict(unit)}};
  };
  const auto json_of_function = [&](const query::FunctionChange& function) {
    return Json{{"name", printable(function.name)},
                {"label", printable(function.has_namesake ? function.signature : function.name)},
                {"module", printable(function.module)},
                {"inlinedIn", printable(function.inlined_in)},
                {"self", json_of_change(function.self)},
                {"total", json_of_change(function.total)}};
  };
  const std::vector<query::FunctionChange> functions = comparison.functions();
  return {{"recordings", Json::array({comparison.recordings(query::kBefore),
                                      comparison.recordings(query::kAfter)})},
          {"whole", json_of_change(comparison.whole())},
          {"functions", array_of(functions, json_of_function)},
          {"clearestFirst",
           {{"self", query::clearest_first(functions, &query::FunctionChange::self)},
            {"total", query::clearest_first(functions, &query::FunctionChange::total)}}}};
}

Json json_of(const Difference& difference, const Profile& profile) {
  Json by_metric = Json::object();
  for (const auto& [metric, comparison] : difference.by_metric) {
    const auto tables = profile.tables_of(metric);
    by_metric[printable(metric)] = json_of(
        comparison, tables.empty() ? model::metric_type(metric).unit : tables.front()->metric.unit);
  }
  return {{"threadsBefore", difference.threads_before}, {"byMetric", by_metric}};
}

}  // namespace

std::string profile_document(const Page& page, const Slicing& slicing, Columns& columns) {
  Json json;
  json["summaries"] =
      array_of(page.summaries, [](const Summary& summary) { return json_of(summary); });
  json["findings"] = array_of(
      page.findings, [](const query::Finding& finding) { return printable(finding.text); });
  json["filter"] = printable(page.filter);
  json["notices"] = array_of(page.notices, printable);
  json["metrics"] = metrics_of(page);
  json["firstMetric"] = printable(page.metric.name);
  json["hasCode"] = page.with_code;
  json["time"] = page.difference ? Json() : time_of(page, slicing);
  json["difference"] = page.difference ? json_of(*page.difference, page.profile) : Json();
  add_tasks(page.profile, json);
  add_names(page, json);
  add_stacks(page.profile, json, columns);
  json["resources"] = resources_of(page.profile);
  add_frame_choice(page, json, columns);
  const PhaseIndex phases(page.profile);
  json["phaseNames"] = array_of(phases.names(), printable);
  json["phases"] = phases_of(page.profile, phases, slicing);
  json["heaps"] =
      page.difference ? Json::array() : curves_of(page.profile.heap_levels, slicing, columns);
  json["residentSizes"] =
      page.difference ? Json::array() : curves_of(page.profile.resident_levels, slicing, columns);
  LabelIndex labels(page.profile);
  json["tables"] = array_of(page.profile.samples, [&](const model::SampleTable& table) {
    return json_of(table, phases, labels, slicing, columns);
  });
  json["labels"] = labels.labels();
  json["labelSets"] = labels.sets();
  return json.dump();
}

}  // namespace sonde::html
