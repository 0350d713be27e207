#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "record/kernel/counters.h"
#include "wire/arena.h"

namespace sonde::record {

enum class EngineChoice : std::uint8_t { kAuto, kPreload, kKernel };

inline constexpr std::uint32_t kDefaultRateHz = 1000;
inline constexpr std::uint32_t kMaxRateHz = 20000;

struct Settings {
  std::vector<std::string> command;
  std::optional<std::uint32_t> pid;  // of a running process, in place of a command
  std::string output;                // empty: COMMAND.N.sonde
  bool force = false;
  bool archive = false;
  bool calls = false;  // count those of code that was built with -pg
  std::uint32_t rate_hz = kDefaultRateHz;
  EngineChoice engine = EngineChoice::kAuto;
  std::vector<kernel::Counter> counters;
  std::optional<double> duration_seconds;
  wire::TraceSettings tracing{};
  bool starts_paused = false;
  std::optional<double> delay_seconds;
  int toggle_signal = 0;  // none

  std::int64_t period_ns() const { return 1'000'000'000 / rate_hz; }
};

}  // namespace sonde::record
