#include "query/filter.h"
#include "model/titles.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "query/amount.h"
#include "query/fold.h"
#include "query/markers.h"
#include "query/metrics.h"
#include "query/names.h"
#include "query/own_code.h"
#include "query/samples.h"

namespace sonde::query {
namespace {

bool allows(const std::vector<Range>& ranges, std::int64_t value) {
  return ranges.empty() || std::ranges::any_of(ranges, [&](const Range& range) {
           return range.first <= value && value <= range.last;
         });
}

bool matches_task(const std::string& pattern, const model::Process& process) {
  return pattern == std::to_string(process.pid) || query::matches(pattern, process.name) ||
         query::matches(pattern, model::program_name(process));
}

bool matches_task(const std::string& pattern, const model::Thread& thread) {
  return pattern == std::to_string(thread.tid) || query::matches(pattern, thread.name);
}

template <typename Row>
bool allows(const std::vector<std::string>& patterns, const Row& row) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const auto& pattern) {
           return matches_task(pattern, row);
         });
}

template <typename Row>
bool any_matches(const std::string& pattern, const Table<Row>& rows) {
  return std::ranges::any_of(rows, [&](const Row& row) { return matches_task(pattern, row); });
}

std::string see_view(std::string_view view) {
  return fmt::format(". 'sonde report --view {}' lists them", view);
}

std::string no_function(const std::string& pattern) {
  return fmt::format("no function matches '{}'", pattern);
}

// For each stack, whether it holds one of the functions.
std::vector<bool> stacks_holding(const model::Profile& profile, const FunctionSet& functions) {
  std::vector<bool> holds;
  for (const model::Stack& stack : profile.stacks) {
    holds.push_back((stack.caller && holds[stack.caller.index()]) ||
                    std::ranges::any_of(profile.frames_of(stack.location), [&](const auto& frame) {
                      return functions.holds(frame.function);
                    }));
  }
  return holds;
}

}  // namespace

bool Filter::names(const model::Process& process, const model::Thread& thread) const {
  return (!processes.empty() && allows(processes, process)) ||
         (!threads.empty() && allows(threads, thread));
}

void ProfileFilter::apply(model::Profile& profile) {
  apply_to_part(profile);
  finish(profile);
}

void ProfileFilter::apply_to_part(model::Profile& profile) {
  if (filter_ == Filter()) return;
  if (!current_) {
    current_.emplace(Current{Phases(profile, filter_.marks), pick_threads(profile),
                             pick_stacks(profile), LabelFilter(filter_.labels)});
  }
  see_times_and_cpus(profile);
  Current& current = *current_;
  for (model::SampleTable& table : profile.samples) {
    model::keep_samples(table, [&](const model::Sample& sample) {
      return current.threads[sample.thread.index()] && current.stacks[sample.stack.index()] &&
             allows(filter_.times_ns, sample.time_ns) &&
             allows(filter_.cpus, sample.cpu == model::kUnknownCpu ? -1 : sample.cpu) &&
             current.phases.allow(profile.threads[sample.thread].process, sample.time_ns) &&
             current.labels.allows(profile, sample);
    });
  }
}

void ProfileFilter::finish(model::Profile& profile) {
  if (!current_) return show_frames(profile, filter_.frames);
  check_times_and_cpus(profile);
  check_marks(profile);
  for (const model::Label& label : filter_.labels) {
    note(fmt::format("no label matches '{}={}'", label.key, label.value), has_label(profile, label),
         see_view("labels"));
  }
  keep_heap_levels(profile, current_->threads, current_->phases);
  current_.reset();
  show_frames(profile, filter_.frames);
  fold(profile);
  if (filter_.mine) keep_own_code(profile);
}

void ProfileFilter::keep_heap_levels(model::Profile& profile, const std::vector<bool>& threads,
                                     const Phases& phases) const {
  std::vector<bool> processes(profile.processes.size());
  for (const model::ThreadId thread : profile.threads.ids()) {
    if (threads[thread.index()]) processes[profile.threads[thread].process.index()] = true;
  }
  for (Table<model::HeapLevel>* levels : {&profile.heap_levels, &profile.resident_levels}) {
    for (const model::HeapLevel& level : std::exchange(*levels, {})) {
      if (processes[level.process.index()] && allows(filter_.times_ns, level.time_ns) &&
          phases.allow(level.process, level.time_ns)) {
        levels->add(level);
      }
    }
  }
}

void ProfileFilter::check_marks(const model::Profile& profile) {
  for (const std::string& pattern : filter_.marks) {
    const bool found = std::ranges::any_of(
        profile.marks, [&](const model::Mark& mark) { return starts_phase(pattern, mark); });
    note(fmt::format("no mark matches '{}'", pattern), found, found ? "" : suggest_marks(profile));
  }
}

void ProfileFilter::see_times_and_cpus(const model::Profile& profile) {
  if ((filter_.times_ns.empty() && filter_.cpus.empty()) || sample_count(profile) == 0) return;
  Current& current = *current_;
  current.has_samples = true;
  current.has_times |= has_times(profile);
  for (const model::SampleTable& table : profile.samples) {
    if (!filter_.cpus.empty()) current.cpus.insert(table.cpu.begin(), table.cpu.end());
    for (const std::int64_t time_ns : table.time_ns) {
      current.last_ns = std::max(current.last_ns, time_ns);
      current.any_in_time |= allows(filter_.times_ns, time_ns);
    }
  }
}

void ProfileFilter::check_times_and_cpus(const model::Profile& profile) {
  if (!current_->has_samples) return;
  const std::string& input = profile.runs.begin()->input;
  std::set<std::uint16_t>& cpus = current_->cpus;
  if (!filter_.times_ns.empty() && !current_->has_times) {
    throw Error("--time cannot apply to {}: it does not say when its samples were taken", input);
  }
  note("no sample lies in that time", current_->any_in_time,
       ". The last is at " + format_time(current_->last_ns));

  if (filter_.cpus.empty()) return;
  cpus.erase(model::kUnknownCpu);
  if (cpus.empty()) {
    throw Error("--cpu cannot apply to {}: it does not say where its samples were taken", input);
  }
  note("no sample was taken on those CPUs",
       std::ranges::any_of(cpus, [&](std::uint16_t cpu) { return allows(filter_.cpus, cpu); }),
       fmt::format(". The lowest in use is {} and the highest {}", *cpus.begin(), *cpus.rbegin()));
}

std::vector<bool> ProfileFilter::pick_threads(const model::Profile& profile) {
  const auto has_rank = [&](const model::Run& run) {
    return filter_.ranks.empty() || (run.rank && allows(filter_.ranks, *run.rank));
  };
  if (!filter_.ranks.empty()) {
    note("no recording has such a rank", std::ranges::any_of(profile.runs, has_rank),
         see_view("info"));
  }
  for (const std::string& pattern : filter_.processes) {
    note(fmt::format("no process matches '{}'", pattern), any_matches(pattern, profile.processes),
         see_view("processes"));
  }
  for (const std::string& pattern : filter_.threads) {
    note(fmt::format("no thread matches '{}'", pattern), any_matches(pattern, profile.threads),
         see_view("threads"));
  }
  std::vector<bool> picked;
  for (const model::Thread& thread : profile.threads) {
    const model::Process& process = profile.processes[thread.process];
    picked.push_back(has_rank(profile.runs[process.run]) && allows(filter_.processes, process) &&
                     allows(filter_.threads, thread));
  }
  return picked;
}

std::vector<bool> ProfileFilter::pick_stacks(const model::Profile& profile) {
  std::vector<bool> picked(profile.stacks.size(), true);
  const auto require = [&](const std::string& pattern, bool wanted) {
    FunctionSet functions(profile);
    const bool found = functions.add(profile, pattern);
    note(no_function(pattern), found, found ? "" : suggest_functions(profile, pattern));
    const std::vector<bool> holds = stacks_holding(profile, functions);
    for (std::size_t stack = 0; stack < picked.size(); ++stack) {
      if (holds[stack] != wanted) picked[stack] = false;
    }
  };
  for (const std::string& pattern : filter_.with) require(pattern, true);
  for (const std::string& pattern : filter_.without) require(pattern, false);
  return picked;
}

void ProfileFilter::fold(model::Profile& profile) {
  if (filter_.fold_functions.empty() && filter_.fold_modules.empty() && !filter_.fold_inlined) {
    return;
  }
  FunctionSet hidden(profile);
  for (const std::string& pattern : filter_.fold_functions) {
    const bool found = hidden.add(profile, pattern);
    note(no_function(pattern), found, found ? "" : suggest_functions(profile, pattern));
  }
  for (const std::string& pattern : filter_.fold_modules) {
    std::vector<bool> modules;
    for (const model::Module& module : profile.modules) {
      modules.push_back(query::matches(pattern, module));
    }
    note(fmt::format("no module matches '{}'", pattern), std::ranges::count(modules, true) > 0,
         see_view("modules"));
    for (const model::FunctionId id : profile.functions.ids()) {
      if (modules[profile.functions[id].module.index()]) hidden.add(id);
    }
  }
  fold_into_callers(profile, hidden, filter_.fold_inlined);
}

void ProfileFilter::keep_own_code(model::Profile& profile) {
  // No recording holds this marker, so it has no place in model::Marker.
  constexpr model::Marker kOtherCodeMarker{255};
  const model::LocationId other_code = add_marker(profile, kOtherCodeMarker, kOtherCode);
  const FunctionSet own = own_functions(profile, filter_.own_folders);
  if (filter_.own_folders.empty()) {
    note("none of the code looks like your own", !own.empty(), ". --mine-path says where that is");
  }
  for (const std::string& folder : filter_.own_folders) {
    note(fmt::format("no source or binary lies in '{}'", folder),
         !own_functions(profile, {folder}).empty(),
         ". 'sonde report --format csv' gives each function's file");
  }
  const FunctionSet markers = markers_to_keep(profile);
  FunctionSet hidden(profile);
  for (const model::FunctionId id : profile.functions.ids()) {
    if (!own.holds(id) && !markers.holds(id)) hidden.add(id);
  }
  fold_into_callers(profile, hidden, /*inlined_too=*/false, other_code);
}

void ProfileFilter::note(const std::string& miss, bool matched, const std::string& hint) {
  outcomes_.try_emplace(miss, Outcome{.hint = hint}).first->second.matched |= matched;
}

std::vector<std::string> ProfileFilter::misses() const {
  std::vector<std::string> sentences;
  for (const auto& [miss, outcome] : outcomes_) {
    if (!outcome.matched) sentences.push_back(miss + outcome.hint);
  }
  return sentences;
}

}  // namespace sonde::query
