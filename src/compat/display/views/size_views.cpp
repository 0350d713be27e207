// Heap and I/O calls by size.

#include <algorithm>
#include <array>
#include <limits>

#include "base/words.h"
#include "compat/display/views/rows.h"
#include "compat/display/views/views.h"

namespace sonde::compat::display {
namespace {

constexpr std::int64_t kKilo = 1024;
constexpr std::int64_t kMega = kKilo * kKilo;
constexpr std::int64_t kGiga = kKilo * kMega;
constexpr std::int64_t kTera = kKilo * kGiga;
constexpr std::int64_t kEndless = std::numeric_limits<std::int64_t>::max();
constexpr std::size_t kRuleWidth = 55;

struct SizeRange {
  std::int64_t largest;
  std::string_view name;
};
constexpr std::array<SizeRange, 15> kRanges = {{
    {kKilo, "0KB - 1KB"},
    {8 * kKilo, "1KB - 8KB"},
    {32 * kKilo, "8KB - 32KB"},
    {128 * kKilo, "32KB - 128KB"},
    {256 * kKilo, "128KB - 256KB"},
    {512 * kKilo, "256KB - 512KB"},
    {1000 * kKilo, "512KB - 1000KB"},
    {10 * kMega, "1000KB - 10MB"},
    {100 * kMega, "10MB - 100MB"},
    {kGiga, "100MB - 1GB"},
    {10 * kGiga, "1GB - 10GB"},
    {100 * kGiga, "10GB - 100GB"},
    {kTera, "100GB - 1TB"},
    {10 * kTera, "1TB - 10TB"},
    {kEndless, "> 10TB"},
}};

// Of the events that one measure counts.
struct Statistics {
  std::int64_t total = 0;
  std::array<std::int64_t, kRanges.size()> by_size{};
  // These stay unknown for sums of calls.
  std::int64_t smallest = kEndless;
  std::int64_t largest = -1;
  std::int64_t longest_ns = 0;

  void add(const Event& event, std::int64_t value, bool is_leak) {
    total += value;
    std::int64_t size = 0;
    if (event.call) {
      size = is_leak ? event.call->leaked_bytes : event.call->bytes;
      smallest = std::min(smallest, size);
      largest = std::max(largest, size);
      longest_ns = std::max(longest_ns, event.call->duration_ns);
    } else if (event.sample.resource) {
      size = event.source.profile.resources[event.sample.resource].size / 2 + 1;
    }
    by_size[std::ranges::lower_bound(kRanges, size, {}, &SizeRange::largest) - kRanges.begin()] +=
        value;
  }
};

class StatisticsPrinter {
 public:
  StatisticsPrinter(Session& session, Family family) : session_(session) {
    require_family(session, family);
    if (family == Family::kHeap) session.need_each_call();
    Scope& scope = session.scope();
    std::vector<Statistics*> of_series;
    of_series.reserve(scope.series_count());
    for (std::size_t series = 0; series < scope.series_count(); ++series) {
      of_series.push_back(&by_measure_[scope.measure_of(series).name]);
    }
    const Statistics* leaks = &by_measure_["heapleakcnt"];
    scope.visit([&](const Event& event, std::size_t series, std::int64_t value) {
      if (event.family == family) of_series[series]->add(event, value, of_series[series] == leaks);
    });
  }

  const Statistics& operator[](const std::string& measure) { return by_measure_[measure]; }

  void title(std::string_view text, std::string_view columns, std::size_t rule_width) {
    session_.print("\n{}\n{}{}{}\n", text, columns, columns.empty() ? "" : "\n",
                   std::string(rule_width, '-'));
  }
  template <typename Value>
  void field(std::string_view label, const Value& value) {
    session_.print("{:<34}{}\n", label, value);
  }
  void time(std::string_view label, std::int64_t nanoseconds, int decimals = 6) {
    field(label, fmt::format("{:.{}f} (secs.)", to_seconds(nanoseconds), decimals));
  }
  void histogram(const Statistics& counts) {
    for (std::size_t range = 0; range < kRanges.size(); ++range) {
      if (counts.by_size[range] != 0)
        field(fmt::format("  {}", kRanges[range].name), counts.by_size[range]);
    }
    session_.print("\n");
  }
  void extremes(const Statistics& counts, std::string_view what) {
    if (counts.largest < 0) return;
    field(fmt::format("Smallest {} bytes", what), counts.smallest);
    field(fmt::format("Largest {} bytes", what), counts.largest);
  }

 private:
  Session& session_;
  std::map<std::string, Statistics> by_measure_;
};

void print_peak(const Session& session, StatisticsPrinter& out) {
  const Experiment* owner = nullptr;
  model::HeapLevel peak;
  for (const Source& source : session.experiments().sources()) {
    for (const model::HeapLevel& level : source.profile.heap_levels) {
      if (level.bytes <= peak.bytes || !source.experiments[level.process]) continue;
      peak = level;
      owner = source.experiments[level.process];
    }
  }
  if (!owner) return;
  out.title("Process With Highest Peak Memory Usage", "", kRuleWidth);
  out.field("Heap size bytes", peak.bytes);
  out.field("Experiment Id", owner->id);
  out.field("Process Id", owner->process->pid);
  out.time("Time of peak", peak.time_ns, 3);
}

// `kind` is "Read" or "Write".
void print_transfers(StatisticsPrinter& out, const std::string& kind) {
  const std::string verb = lower_case(kind);
  const bool is_write = kind == "Write";
  const Statistics& calls = out["io" + verb + "cnt"];
  const std::int64_t bytes = out["io" + verb + "bytes"].total;
  if (calls.total == 0 && bytes == 0) return;
  out.title(kind + " Statistics",
            fmt::format("{:<34}{} Calls{:{}}", "I/O Size Range", kind, "", is_write ? 10 : 9),
            kRuleWidth - !is_write);
  if (calls.total != 0) {
    out.histogram(calls);
    out.time(is_write ? "Longest write" : "Longest time", calls.longest_ns);
    out.extremes(calls, verb);
    out.time("Total time", out["io" + verb + "time"].total);
    out.field("Total calls", calls.total);
  }
  out.field("Total bytes", bytes);
}

void print_calls(StatisticsPrinter& out, std::string_view title, const std::string& time,
                 const std::string& count) {
  if (out[count].total == 0) return;
  out.title(title, "", kRuleWidth - 2);
  out.time("Total time", out[time].total);
  out.field("Total calls", fmt::format("{} ", out[count].total));
}

}  // namespace

void show_heap_statistics(Session& session, const Words& /*words*/) {
  StatisticsPrinter out(session, Family::kHeap);
  print_peak(session, out);
  if (const Statistics& blocks = out["heapalloccnt"]; blocks.total != 0) {
    out.title("Memory Allocations Statistics",
              "Allocation Size Range             Allocations          ", kRuleWidth);
    out.histogram(blocks);
    out.extremes(blocks, "allocation");
    out.field("Total allocations", blocks.total);
    out.field("Total bytes", out["heapallocbytes"].total);
  }
  if (const Statistics& blocks = out["heapleakcnt"]; blocks.total != 0) {
    out.title("Memory Leaks Statistics", "Leak Size Range                   Leaks              ",
              kRuleWidth);
    out.histogram(blocks);
    out.extremes(blocks, "leaked");
    out.field("Total leaked", fmt::format("{} ", blocks.total));
    out.field("Total bytes", out["heapleakbytes"].total);
  }
  session.print("\n");
}

void show_io_statistics(Session& session, const Words& /*words*/) {
  StatisticsPrinter out(session, Family::kIo);
  print_transfers(out, "Write");
  print_transfers(out, "Read");
  print_calls(out, "Other I/O Statistics", "ioothertime", "ioothercnt");
  print_calls(out, "I/O Error Statistics", "ioerrortime", "ioerrorcnt");
  print_calls(out, "All I/O Statistics", "io-time", "io-calls");
  session.print("\n");
}

}  // namespace sonde::compat::display
