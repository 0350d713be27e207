#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sonde::record::kernel {

// An event to sample on beside CPU time. Its name is that of its metric.
struct Counter {
  std::string_view name;
  std::uint32_t type = 0;  // these two as in perf_event_attr
  std::uint64_t config = 0;
  std::string_view description;
  std::uint64_t period = 0;  // events for one sample; with 0 the kernel aims at the rate

  bool is_hardware() const;
  bool counts_context_switches() const;
};

// From `NAME` or `NAME/PERIOD`, in any letter case. Throws a UsageError.
Counter parse_counter(std::string_view text);

// A table of all counters that says which ones this machine has. Throws an Error if perf events
// are refused.
std::string describe_counters();

}  // namespace sonde::record::kernel
