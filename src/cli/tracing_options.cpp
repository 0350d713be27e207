#include "cli/tracing_options.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "record/signal_names.h"

namespace sonde::cli {
namespace {

constexpr std::string_view kDefaultHeapSample = "512K";
constexpr std::uint64_t kLargestHeapSample = 1 << 30;
constexpr double kLongestDelay = 365 * 24 * 3600;

std::uint32_t parse_heap_sample(const std::string& given) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter); };
  const std::string text = lower_case(trim(given));
  const std::string_view unit = trim({std::ranges::find_if_not(text, is_digit), text.end()});
  std::uint64_t bytes = leading_number<std::uint32_t>(text);
  for (const std::string prefix : {"", "k", "m", "g"}) {
    const bool is_unit =
        unit == prefix || unit == prefix + "b" || (!prefix.empty() && unit == prefix + "ib");
    if (is_unit && bytes != 0 && bytes <= kLargestHeapSample) return bytes;
    bytes <<= 10;
  }
  throw UsageError("--heap-sample takes a size from 1 to 1G, such as 4096 or 512K, not '{}'",
                   given);
}

void refuse_kernel_engine(record::Settings settings) {
  std::string_view culprit;
  if (settings.engine == record::EngineChoice::kKernel) culprit = "--engine kernel";
  if (!settings.pids.empty()) {
    culprit = "--pid";
    settings.tracing.wall = false;  // it is then read from /proc
  }
  if (culprit.empty() || !settings.tracing.any()) return;
  throw UsageError(
      "{} cannot go with {}: tracing needs a library preloaded into the program, and the kernel "
      "engine preloads none; {}",
      record::collector_options(settings), culprit,
      settings.tracing.wall ? "--wall does work with --pid" : "make two recordings");
}

bool starts_like_number(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return !word.empty() && std::isdigit(static_cast<unsigned char>(word.front()));
}

}  // namespace

TracingOptions::TracingOptions(Options& options) {
  options.heading("Tracing, beside the CPU samples");
  options.flag("--heap", tracing_.heap, "Every allocation, with leaks and the peak");
  options.text("--heap-sample", "[BYTES]", heap_sample_,
               fmt::format("The same from one allocation in so many bytes (default: {})",
                           kDefaultHeapSample));
  options.flag("--locks", tracing_.locks, "Waiting for locks and for other threads");
  options.flag("--io", tracing_.io, "Reading and writing, by file and socket");
  options.flag("--wall", tracing_.wall, "Each thread's elapsed time, running or blocked");
  options.heading("Pausing");
  options.flag("--paused", starts_paused_,
               "Record nothing until sonde_resume() or the toggle signal");
  options.number("--delay", "SECONDS", 0, kLongestDelay, delay_seconds_,
                 "Record nothing for this long");
  options.text("--toggle-signal", "SIG", toggle_signal_,
               "Pause or resume when sonde or the program gets this signal");
  options.heading("Options");
}

Arguments TracingOptions::complete(Arguments arguments) {
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (*word == "--heap-sample" && (word + 1 == arguments.end() || !starts_like_number(word[1]))) {
      *word += fmt::format("={}", kDefaultHeapSample);
    }
  }
  return arguments;
}

void TracingOptions::apply(record::Settings& settings) const {
  settings.tracing = tracing_;
  if (!heap_sample_.empty()) {
    settings.tracing.heap = true;
    settings.tracing.heap_sample_bytes = parse_heap_sample(heap_sample_);
  }
  refuse_kernel_engine(settings);
  settings.starts_paused = starts_paused_;
  settings.delay_seconds = delay_seconds_;
  if (!toggle_signal_.empty())
    settings.toggle_signal = record::parse_spare_signal("--toggle-signal", toggle_signal_);
  if (delay_seconds_ && settings.duration_seconds &&
      *settings.duration_seconds <= *delay_seconds_) {
    throw UsageError(
        "--duration counts from the program's start, so it must be longer than --delay");
  }
}

}  // namespace sonde::cli
