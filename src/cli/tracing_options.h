#pragma once

#include "cli/options.h"
#include "record/settings.h"

namespace sonde::cli {

// The options of `sonde record` that trace calls, and those that pause the recording.
class TracingOptions {
 public:
  explicit TracingOptions(Options& options);
  TracingOptions(const TracingOptions&) = delete;

  // Gives a --heap-sample that no number follows its default, word for word. It may thereby change
  // the command's own arguments, so take those from the original.
  static Arguments complete(Arguments arguments);

  // After the engine's options. Throws a UsageError.
  void apply(record::Settings& settings) const;

 private:
  wire::TraceSettings tracing_{};
  std::string heap_sample_;
  bool starts_paused_ = false;
  std::optional<double> delay_seconds_;
  std::string toggle_signal_;
};

}  // namespace sonde::cli
