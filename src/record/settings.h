#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/durations.h"
#include "base/secrets.h"
#include "model/labels.h"
#include "record/kernel/counters.h"
#include "wire/arena.h"

namespace sonde::model {
struct Profile;
}

namespace sonde::record {

enum class EngineChoice : std::uint8_t { kAuto, kPreload, kKernel };

inline constexpr std::uint32_t kDefaultRateHz = 1000;
inline constexpr std::uint32_t kMaxRateHz = 20000;

struct SnapshotSettings {
  std::int64_t interval_ns = 0;  // none
  int signal = 0;                // none
};

// A name with a number in it, as in STEM.3.sonde.
struct NumberedName {
  std::string stem;  // may start with a folder
  std::string suffix = ".sonde";
};

// Sees each interval of a run as a profile that stands alone and has its names.
struct Observer {
  std::int64_t interval_ns = 0;                    // unless files are written at intervals too
  std::function<void(const model::Profile&)> see;  // is called on another thread
  // If it says so, a command gets SIGTERM and a running process is left. May be empty.
  std::function<bool()> wants_end;
};

// Writes "sonde: MESSAGE" to stderr.
void tell_on_stderr(const std::string& message);

struct Settings {
  // Is asked with a descendant's name, and with its lineage.
  using Follows = std::function<bool(const std::string&)>;

  std::vector<std::string> command;
  std::vector<std::uint32_t> pids;  // of running processes, in place of a command
  std::string output;               // empty: the next numbered name
  NumberedName numbered;            // with an empty stem for the command's name
  bool force = false;
  KeptArguments arguments = KeptArguments::kMasked;
  bool archives_binaries = false;
  bool archives_sources = false;
  bool calls = false;  // count those of code that was built with -pg
  std::uint32_t rate_hz = kDefaultRateHz;
  EngineChoice engine = EngineChoice::kAuto;
  std::vector<kernel::Counter> counters;
  std::optional<double> duration_seconds;
  wire::TraceSettings tracing{};
  bool starts_paused = false;
  std::optional<double> delay_seconds;
  int toggle_signal = 0;             // none
  std::int64_t exact_period_ns = 0;  // if `rate_hz` is rounded
  bool keeps_cpu_time = true;
  Follows follows;  // empty for all
  // `follows` takes none, so the collector need not go along into the command's children.
  bool leaves_children = false;
  bool leaves_java = false;  // a JVM gets native stacks
  std::optional<SnapshotSettings> snapshots;
  std::vector<std::string> notes;
  std::vector<model::Label> labels;

  std::optional<std::int64_t> every_ns;  // `output` is then a folder
  std::optional<std::int64_t> last_ns;
  std::optional<std::size_t> kept_files;
  int save_signal = 0;  // none
  bool saves_only_on_request = false;
  bool tells_of_progress = false;  // that a file was saved, or that the recording has ended
  std::optional<Observer> observer;
  // For what happens while the program runs. Any thread may call it.
  std::function<void(const std::string&)> tell = tell_on_stderr;

  std::int64_t period_ns() const {
    return exact_period_ns != 0 ? exact_period_ns : kSecond / rate_hz;
  }
  bool is_told_to_end() const { return observer && observer->wants_end && observer->wants_end(); }
  int snapshot_signal() const { return snapshots ? snapshots->signal : 0; }
  bool asks_for_kernel_engine() const {
    return engine == EngineChoice::kKernel || !counters.empty();
  }
  bool needs_collector() const { return tracing.any() || calls; }
};

// Those of the given options that need the collector, such as "--heap, --io".
std::string collector_options(const Settings& settings);

}  // namespace sonde::record
