#include "record/kernel/counters.h"

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "record/perf_event.h"

namespace sonde::record::kernel {
namespace {

constexpr std::uint64_t read_misses(perf_hw_cache_id cache) {
  return cache | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16;
}

constexpr Counter kCounters[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "Core clock cycles"},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS,
     "Instructions completed; with cycles, gives IPC"},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES,
     "Accesses to the last-level cache"},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES,
     "Misses in the last-level cache"},
    {"l1d-misses", PERF_TYPE_HW_CACHE, read_misses(PERF_COUNT_HW_CACHE_L1D),
     "Loads that missed the level 1 data cache"},
    {"dtlb-misses", PERF_TYPE_HW_CACHE, read_misses(PERF_COUNT_HW_CACHE_DTLB),
     "Loads that missed the data TLB"},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "Branches completed"},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "Branches mispredicted"},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "Page faults of any kind"},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ,
     "Page faults that waited for a disk"},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES,
     "Times that a thread left its CPU"},
};

std::uint64_t parse_period(std::string_view text) {
  const std::int64_t period = whole_number<std::int64_t>(text).value_or(0);
  if (period < 1) {
    throw UsageError(
        "the period of a counter is a whole number from 1, as in page-faults/100, not '{}'", text);
  }
  return period;
}

// It asks for sampling, since some machines can count an event but raise no interrupt for it.
bool is_available(const Counter& counter) {
  constexpr std::uint64_t kAnyPeriod = 1'000'000;
  perf_event_attr event = disabled_event(counter.type, counter.config);
  event.sample_period = kAnyPeriod;
  if (open_event(event, kOwnThread, kAnyCpu)) return true;
  if (!counter.is_hardware()) throw refusal(errno);
  return false;
}

}  // namespace

bool Counter::is_hardware() const { return type != PERF_TYPE_SOFTWARE; }

bool Counter::counts_context_switches() const {
  return !is_hardware() && config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

Counter parse_counter(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string name(trim(text.substr(0, slash)));
  const auto* found = std::ranges::find(kCounters, lower_case(name), &Counter::name);
  if (found == std::end(kCounters)) {
    throw UsageError("there is no counter '{}'; sonde record --counter list shows them all", name);
  }
  Counter counter = *found;
  if (slash != std::string_view::npos) counter.period = parse_period(trim(text.substr(slash + 1)));
  return counter;
}

std::string describe_counters() {
  constexpr std::string_view kRow = "{:<18}{:<11}{}\n";
  std::string table = fmt::format(kRow, "Counter", "Available", "Counts");
  for (const Counter& counter : kCounters) {
    table +=
        fmt::format(kRow, counter.name, is_available(counter) ? "yes" : "no", counter.description);
  }
  return table;
}

}  // namespace sonde::record::kernel
