#include "record/record.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <utility>

#include "base/durations.h"
#include "base/text.h"
#include "model/warnings/descendants.h"
#include "record/child.h"
#include "record/default_action.h"
#include "record/engines.h"
#include "record/inherited_pipes.h"
#include "record/main_loop.h"
#include "record/recording.h"
#include "record/signal_relay.h"
#include "record/snapshots.h"

namespace sonde::record {
namespace {

// A helper that ends when its pipe closes, or the rest of a pipeline, is given a moment to do so.
void see_off_survivors(Engines& engines, Recording& recording) {
  constexpr std::int64_t kGrace = 100 * kMillisecond;
  constexpr std::int64_t kStep = 2 * kMillisecond;
  constexpr std::size_t kMostNames = 5;
  const std::int64_t deadline_ns = recording.now() + kGrace;
  std::vector<std::string> names;
  while (!(names = engines.list_survivors()).empty() && recording.now() < deadline_ns) {
    engines.sources().collect(kStep);
    recording.run().duration_ns = recording.now();
  }
  if (!names.empty())
    recording.warn(model::warnings::kOutlivedCommand(list_some(names, kMostNames)));
}

// The exec succeeds even if a library or an interpreter is missing. The loader, `env` or a shell
// then ends at once with 126 or 127. For a missing symbol version the loader's status is 1, but
// then no thread has run.
bool has_loaded(const Child::End& end, std::size_t thread_count) {
  constexpr std::int64_t kMostCpuToLoad = 100 * kMillisecond;
  if (end.status == 0 || end.cpu_ns > kMostCpuToLoad) return true;
  return end.status != kNotExecutable && end.status != kNotFound && thread_count > 0;
}

bool keep_old_file(Destination& destination) {
  std::string message =
      fmt::format("the program did not start, so {} stays as it was", destination.path());
  try {
    if (!destination.put_back_replaced()) return false;
  } catch (const Error& error) {
    message = error.what();
  }
  tell_on_stderr(message);
  return true;
}

}  // namespace

int Result::conclude() const {
  if (was_interrupted) {
    std::fflush(nullptr);
    take_default_action(SIGINT);
  }
  return exit_status == 0 && !is_whole ? kRecordFailed : exit_status;
}

Result record(const Settings& settings, const std::function<void(const std::string&)>& announce) {
  occupy_standard_descriptors();
  const InheritedPipes pipes;
  const std::string program = find_command(settings.command.front());
  Places places(settings, std::string(base_name(program)));
  SignalRelay signals({settings.toggle_signal, settings.snapshot_signal(), settings.save_signal});
  Recording recording(settings);
  Engines engines(settings, program, recording);
  Sources& sources = engines.sources();

  Child child(program, settings.command, engines.environment(), signals.inherited());
  allow_many_descriptors();
  engines.prepare_child(child.pid());
  Snapshots snapshots(settings, recording, child.pid());
  if (announce) announce(places.path());
  child.start();
  pipes.release();
  signals.relay_to(child, [&](int signal) {
    if (signal == settings.toggle_signal) return recording.toggle_pause();
    if (signal == settings.snapshot_signal()) snapshots.request();
    if (signal == settings.save_signal) recording.is_save_requested = true;
    sources.wake();
  });

  std::optional<Child::End> end;
  const auto wait_for_end = [&] {
    child.has_ended(true);
    signals.stop();
    end = child.reap();
  };
  bool has_asked_to_end = false;
  const auto is_over = [&] {
    if (settings.is_told_to_end() && !std::exchange(has_asked_to_end, true))
      kill(child.pid(), SIGTERM);
    snapshots.take_due();
    engines.watch_descendants();
    return child.has_ended() || recording.pauses().has_ended();
  };
  Result result = {places.path()};
  bool is_sampling = true;
  try {
    Outputs outputs(settings, places, recording, sources);
    collect_until(is_over, settings.duration_seconds, sources, recording, outputs);
    snapshots.read_usage();
    if (child.has_ended()) {
      wait_for_end();
      recording.run().exit_status = end->status;
      see_off_survivors(engines, recording);
    }
    is_sampling = false;
    sources.finish(end ? std::optional(end->cpu_ns) : std::nullopt, settings.leaves_children);
    snapshots.finish();
    recording.resident_sizes().finish(recording.run().duration_ns);
    result.is_whole = outputs.finish();
    if (settings.every_ns) result.intervals = places.series->written();
    if (result.is_whole && settings.tells_of_progress && !child.has_ended())
      settings.tell(
          "the recording has ended and is written. The program runs on, and sonde waits for it.");
  } catch (const std::exception& error) {
    settings.tell(fmt::format("{}. The recording stops here{}.", error.what(),
                              end ? "" : "; the program runs on"));
    if (is_sampling) sources.finish(std::nullopt);
  }
  if (!end) wait_for_end();
  result.exit_status = end->status;
  result.was_interrupted = end->signal == SIGINT && signals.saw_ctrl_c();
  result.has_loaded = has_loaded(*end, recording.tasks().thread_count());
  result.has_kept_old_file = !result.has_loaded && places.file && keep_old_file(*places.file);
  return result;
}

}  // namespace sonde::record
