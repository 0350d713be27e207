#include "query/path_steps.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "query/metrics.h"
#include "query/resources.h"

namespace sonde::query {
namespace {

using StepPlace = decltype(CriticalStep::place);

Table<StepPlace, model::StackId> places_of_stacks(const model::Profile& profile) {
  const std::vector<Layer> layers = layers_of_functions(profile);
  Table<StepPlace, model::StackId> places;
  for (const model::Stack& stack : profile.stacks) {
    StepPlace place = stack.caller ? places[stack.caller] : StepPlace();
    for (const model::Frame& frame : profile.frames_of(stack.location) | std::views::reverse) {
      const Layer layer = layers[frame.function.index()];
      if (!place.first || (layer != Layer::kNativeLibrary && layer <= layers[place.first.index()]))
        place = {frame.function, place.first};
    }
    places.add(place);
  }
  return places;
}

// Each run has a path of its own.
std::vector<CriticalStep> steps_by_function(const model::Profile& profile) {
  std::vector<model::Sample> rows;
  for (const model::SampleTable* table : profile.tables_of("critical")) {
    for (std::size_t row = 0; row < table->size(); ++row) rows.push_back((*table)[row]);
  }
  std::ranges::stable_sort(rows, {}, [&](const model::Sample& row) {
    return std::pair(profile.processes[profile.threads[row.thread].process].run, row.time_ns);
  });
  const auto places = places_of_stacks(profile);
  std::vector<CriticalStep> steps;
  for (const model::Sample& row : rows) {
    const CriticalStep step = {
        row.thread,        row.time_ns,
        row.value,         row.call ? profile.call_classes[row.call].name : "",
        places[row.stack], row.stack};
    if (!steps.empty() && steps.back().thread == step.thread && steps.back().call == step.call &&
        steps.back().place == step.place) {
      steps.back().duration_ns += step.duration_ns;
    } else {
      steps.push_back(step);
    }
  }
  return steps;
}

}  // namespace

// Samples go back and forth between the functions of one piece of work. Only a function that lasts
// begins a new step.
std::vector<CriticalStep> critical_steps(const model::Profile& profile) {
  const std::int64_t lasting_ns = total_of(profile, "critical") / 50;
  std::vector<CriticalStep> steps;
  std::map<StepPlace, std::int64_t> times;
  for (const CriticalStep& part : steps_by_function(profile)) {
    const CriticalStep* last = steps.empty() ? nullptr : &steps.back();
    if (!last || last->thread != part.thread || last->call != part.call ||
        (last->place != part.place &&
         std::min(part.duration_ns, last->duration_ns) >= lasting_ns)) {
      steps.push_back({part.thread, part.start_ns, 0, part.call, part.place, part.stack});
      times.clear();
    }
    CriticalStep& step = steps.back();
    step.duration_ns += part.duration_ns;
    times[part.place] += part.duration_ns;
    if (times[part.place] > times[step.place])
      std::tie(step.place, step.stack) = std::tie(part.place, part.stack);
  }
  return steps;
}

std::vector<CriticalStep> join_brief_steps(const std::vector<CriticalStep>& steps,
                                           std::int64_t brief_ns) {
  std::vector<CriticalStep> joined;
  std::map<StepPlace, std::int64_t> times;  // in the present series
  for (const CriticalStep& step : steps) {
    if (step.duration_ns >= brief_ns || times.empty()) {
      joined.push_back(step);
      times.clear();
      if (step.duration_ns < brief_ns) times[step.place] = step.duration_ns;
      continue;
    }
    CriticalStep& series = joined.back();
    times[step.place] += step.duration_ns;
    if (times[step.place] > times[series.place])
      series = {step.thread, series.start_ns, series.duration_ns, step.call,
                step.place,  step.stack,      series.joined};
    series.duration_ns += step.duration_ns;
    ++series.joined;
  }
  return joined;
}

}  // namespace sonde::query
