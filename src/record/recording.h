#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "model/builder.h"
#include "record/following.h"
#include "record/generated_code.h"
#include "record/pauses.h"
#include "record/read_ahead.h"
#include "record/settings.h"
#include "symbolize/symbolizer.h"

namespace sonde::record {

// The profile that an engine is filling. Its samples leave for the file twice a second.
class Recording {
 public:
  explicit Recording(const Settings& settings);

  model::Profile& profile() { return profile_; }
  model::Builder& builder() { return builder_; }
  model::Run& run() { return profile_.runs[kRun]; }
  GeneratedCode& generated_code() { return generated_code_; }
  Pauses& pauses() { return pauses_; }

  // From CLOCK_MONOTONIC to the time of the profile.
  std::int64_t since_start(std::int64_t monotonic_ns) const {
    return std::max(monotonic_ns, start_ns_) - start_ns_;
  }

  model::ProcessId add_process(model::Process process);
  // Resolves links in the path, notes what identifies the file, and starts to read its symbols.
  model::ModuleId add_module(model::Module module);
  // A stack that is only this marker.
  model::StackId marker_stack(model::Marker marker);
  // The same warning twice counts once.
  void warn(const model::Warning& warning);
  // One warning for all the programs that it is given for, whose names replace {} in its cause.
  void warn_of(model::ProcessId process, const model::Warning& pattern);
  // Keeps a thread's and its process's end up to date.
  void note_activity(model::ThreadId thread, std::int64_t time_ns) {
    model::Thread& row = profile_.threads[thread];
    row.end_ns = std::max(row.end_ns, time_ns);
    model::Process& process = profile_.processes[row.process];
    process.end_ns = std::max(process.end_ns, time_ns);
  }

  // The recorder got the signal of --toggle-signal. Any thread may call this.
  void toggle_pause();
  // Call this before samples are written.
  void drop_paused_samples();
  // Moves the calling thread and the reading of symbols.
  void run_on(const cpu_set_t& cpus);

  void symbolize();
  // Lets another thread begin on that, for the locations so far.
  void symbolize_ahead() { read_ahead_.add_locations(profile_); }

 private:
  static constexpr model::RunId kRun{0};

  const std::int64_t start_ns_;
  model::Profile profile_;
  std::map<std::string, std::set<std::string>> programs_by_warning_;
  model::Builder builder_{profile_};
  GeneratedCode generated_code_{builder_};
  Pauses pauses_;
  Following following_;
  // Never freed: taking debug data apart would hold up the report, and then the process ends.
  symbolize::Symbolizer& symbolizer_ = *new symbolize::Symbolizer;
  ReadAhead read_ahead_{symbolizer_};
};

}  // namespace sonde::record
