// What processes used of the machine between their snapshots, which gprofng calls samples.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "compat/display/views/rows.h"
#include "compat/display/views/views.h"
#include "query/amount.h"

namespace sonde::compat::display {
namespace {

struct Usage {
  std::string start_label = "Total";
  std::string end_label = "Total";
  std::optional<std::int64_t> start_ns;  // none for several processes
  std::optional<std::int64_t> end_ns;
  model::Snapshot used;  // its time is the sum of the durations

  void add(const model::Snapshot& from, const model::Snapshot& to, std::int64_t origin_ns) {
    if (!start_ns) start_ns = from.time_ns - origin_ns;
    end_ns = to.time_ns - origin_ns;
    using model::Snapshot;
    for (const auto time : {&Snapshot::time_ns, &Snapshot::user_ns, &Snapshot::system_ns}) {
      used.*time += to.*time - from.*time;
    }
    for (const auto count :
         {&Snapshot::minor_faults, &Snapshot::major_faults, &Snapshot::blocks_in,
          &Snapshot::blocks_out, &Snapshot::voluntary_switches, &Snapshot::involuntary_switches}) {
      used.*count += to.*count - from.*count;
    }
  }
};

template <typename Value>
void field(Session& session, std::string_view label, const Value& value) {
  session.print("{:>50}: {}\n", label, value);
}

// gprofng has lines for states that only Solaris reports. They stay, for those who count lines.
void print_times(Session& session, const Usage& usage) {
  const model::Snapshot& used = usage.used;
  const std::int64_t threads_ns = std::max(used.time_ns, used.user_ns + used.system_ns);
  field(session, "Start Label", printable(usage.start_label));
  field(session, "End Label", printable(usage.end_label));
  field(session, "Start Time (sec.)", usage.start_ns ? format_seconds(*usage.start_ns) : "N/A");
  field(session, "End Time (sec.)", usage.end_ns ? format_seconds(*usage.end_ns) : "N/A");
  field(session, "Duration (sec.)", format_seconds(used.time_ns));
  field(session, "Total Thread Time (sec.)", format_seconds(threads_ns));
  field(session, "Average number of Threads",
        format_fixed(used.time_ns == 0 ? 0 : static_cast<double>(threads_ns) / used.time_ns, 3));
  session.print("\n{:>50}:\n", "Process Times (sec.)");
  const auto state = [&](std::string_view label, std::int64_t time_ns) {
    // Unlike a metric, a time below a microsecond does not count as zero here.
    const std::string seconds = format_fixed(to_seconds(time_ns), 3);
    field(session, label,
          fmt::format("{:>{}} ({:>5}%)", seconds, format_seconds(threads_ns).size(),
                      format_fixed(query::percent(time_ns, threads_ns), 1)));
  };
  state("User CPU", used.user_ns);
  state("System CPU", used.system_ns);
  for (const char* label : {"Trap CPU", "User Lock", "Data Page Fault", "Text Page Fault",
                            "Kernel Page Fault", "Stopped", "Wait CPU"}) {
    state(label, 0);
  }
  state("Sleep", threads_ns - used.user_ns - used.system_ns);
  session.print("\n");
}

void print_counts(Session& session, const model::Snapshot& used) {
  const std::vector<std::pair<std::string_view, std::uint64_t>> counts = {
      {"Minor Page Faults", used.minor_faults},
      {"Major Page Faults", used.major_faults},
      {"Process swaps", 0},
      {"Input blocks", used.blocks_in},
      {"Output blocks", used.blocks_out},
      {"Messages sent", 0},
      {"Messages received", 0},
      {"Signals handled", 0},
      {"Voluntary context switches", used.voluntary_switches},
      {"Involuntary context switches", used.involuntary_switches},
      {"System calls", 0},
      {"Characters of I/O", 0}};
  for (const auto& [label, count] : counts) field(session, label, fmt::format("{:>5}", count));
  session.print("\n");
}

std::vector<std::uint32_t> chosen_samples(const Session& session, const Experiment& experiment) {
  const Selection selection = session.choice().selection_of(Selected::kSamples);
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t number = 1; number < experiment.snapshots.size(); ++number) {
    if (selection.holds(experiment.id, number)) numbers.push_back(number);
  }
  return numbers;
}

Usage usage_in(const Experiment& experiment, const std::vector<std::uint32_t>& samples,
               Usage usage = {}) {
  for (const std::uint32_t number : samples) {
    usage.add(*experiment.snapshots[number - 1], *experiment.snapshots[number],
              experiment.process->start_ns);
  }
  return usage;
}

std::vector<const Experiment*> with_snapshots(const Session& session, const Words& words) {
  std::vector<const Experiment*> experiments = chosen_experiments(session, words);
  std::erase_if(experiments, [](const Experiment* one) { return one->snapshots.size() < 2; });
  if (experiments.empty()) {
    throw Error("there are no resource snapshots; record with 'collect app -S on'");
  }
  return experiments;
}

void print_sum(Session& session, const std::string& title, const Usage& sum, bool with_counts) {
  session.print("{}\n{:>50}\n\n", printable(title), "Aggregated statistics for selected samples");
  print_times(session, sum);
  if (with_counts) print_counts(session, sum.used);
}

void print_samples(Session& session, const Experiment& experiment) {
  session.print("\n{:>50}\n\n", "Individual samples");
  for (const std::uint32_t number : chosen_samples(session, experiment)) {
    Usage usage = usage_in(experiment, {number});
    usage.start_label = experiment.snapshots[number - 1]->label;
    usage.end_label = experiment.snapshots[number]->label;
    field(session, "Sample Number", number);
    session.print("\n");
    print_times(session, usage);
  }
}

void print_usage(Session& session, const Words& words, bool in_detail) {
  const std::vector<const Experiment*> experiments = with_snapshots(session, words);
  if (experiments.size() > 1) {
    Usage sum;
    for (const Experiment* one : experiments)
      sum = usage_in(*one, chosen_samples(session, *one), sum);
    sum.start_ns = sum.end_ns = std::nullopt;
    print_sum(session, "<Sum across selected experiments>", sum, !in_detail);
    session.print("\n");
  }
  for (const Experiment* one : experiments) {
    print_sum(session, "Experiment: " + one->name, usage_in(*one, chosen_samples(session, *one)),
              !in_detail);
    if (in_detail) print_samples(session, *one);
  }
}

}  // namespace

void show_statistics(Session& session, const Words& words) { print_usage(session, words, false); }

void show_sample_detail(Session& session, const Words& words) { print_usage(session, words, true); }

}  // namespace sonde::compat::display
