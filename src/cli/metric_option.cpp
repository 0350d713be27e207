#include "cli/metric_option.h"

#include <fmt/core.h>

namespace sonde::cli {

void add_metric_option(Options& options, std::string& target, std::string_view purpose) {
  constexpr std::string_view kRecorded =
      "cpu, user, system, calls, alloc-count, alloc-bytes, alloc-temporary, leak-count, "
      "leak-bytes, peak-bytes, lock-wait, lock-contention, lock-idle, lock-count, io-time, "
      "io-calls, io-read-bytes, io-write-bytes, wall, wall-running, wall-blocked, wall-ready, "
      "wall-unplaced";
  options.text("--metric", "METRIC", target,
               fmt::format("{}, a counter or one of: {} (default: cpu)", purpose, kRecorded));
}

}  // namespace sonde::cli
