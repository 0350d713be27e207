#include "record/record.h"

#include <unistd.h>

#include <cstdio>
#include <memory>

#include "base/text.h"
#include "record/child.h"
#include "record/destination.h"
#include "record/engine_choice.h"
#include "record/main_loop.h"
#include "record/recording.h"
#include "record/recording_file.h"
#include "record/signal_relay.h"
#include "record/snapshots.h"

namespace sonde::record {

Result record(const Settings& settings, const std::function<void(const std::string&)>& announce) {
  occupy_standard_descriptors();
  const std::string program = find_command(settings.command.front());
  Destination destination(settings, std::string(base_name(program)));
  SignalRelay signals({settings.toggle_signal, settings.snapshot_signal()});
  Recording recording(settings);
  const std::unique_ptr<Engine> engine = choose_engine(settings, program, recording);

  Child child(program, settings.command, engine->environment(), signals.inherited());
  allow_many_descriptors();
  engine->prepare_child(child.pid());
  Snapshots snapshots(settings, recording, child.pid());
  if (announce) announce(destination.path());
  child.start();
  signals.start([&](int signal, bool was_broadcast) {
    if (signal == SIGCHLD) return engine->wake();
    if (signal == settings.toggle_signal) return recording.toggle_pause();
    if (signal == settings.snapshot_signal()) {
      snapshots.request();
      return engine->wake();
    }
    if (!was_broadcast || getpgid(child.pid()) != getpgrp()) kill(child.pid(), signal);
  });

  std::optional<Child::End> end;
  const auto wait_for_end = [&] {
    child.has_ended(true);
    signals.stop();
    end = child.reap();
  };
  const auto is_over = [&] {
    snapshots.take_due();
    return child.has_ended() || recording.pauses().has_ended();
  };
  Result result = {destination.path()};
  bool is_sampling = true;
  try {
    RecordingFile file(destination);
    collect_until(is_over, settings, *engine, recording, file);
    snapshots.read_usage();
    if (child.has_ended()) {
      wait_for_end();
      recording.run().exit_status = end->status;
    }
    is_sampling = false;
    engine->finish(end ? std::optional(end->cpu_ns) : std::nullopt);
    snapshots.finish();
    complete(settings, recording, file);
    result.is_whole = true;
  } catch (const std::exception& error) {
    std::fputs(fmt::format("sonde: {}. The recording stops here{}.\n", printable(error.what()),
                           end ? "" : "; the program runs on")
                   .c_str(),
               stderr);
    if (is_sampling) engine->finish(std::nullopt);
  }
  if (!end) wait_for_end();
  result.exit_status = end->status;
  return result;
}

}  // namespace sonde::record
