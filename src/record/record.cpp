#include "record/record.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "base/text.h"
#include "record/child.h"
#include "record/clock.h"
#include "record/destination.h"
#include "record/preload/preload_engine.h"
#include "record/recording.h"
#include "record/signal_relay.h"
#include "store/writer.h"
#include "symbolize/sources.h"

namespace sonde::record {
namespace {

// So that a recorder that is killed has written all but the last second.
constexpr std::int64_t kFlushInterval = 400 * kMillisecond;

// If sonde was started with stderr closed, the recording must not become its stderr. The program
// still finds them closed.
void occupy_standard_descriptors() {
  for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Collects and writes until `is_over()` or the end of the duration.
template <typename IsOver>
void collect_until(IsOver is_over, const Settings& settings, Engine& engine, Recording& recording,
                   store::Writer& writer) {
  std::int64_t now = monotonic_ns();
  const std::int64_t deadline =
      settings.duration_seconds
          ? now + static_cast<std::int64_t>(*settings.duration_seconds * kSecond)
          : INT64_MAX;
  for (std::int64_t next_flush = now; !is_over() && now < deadline; now = monotonic_ns()) {
    if (now >= next_flush) {
      engine.flush();
      recording.run().duration_ns = recording.since_start(now);
      writer.append(recording.profile());
      next_flush = now + kFlushInterval;
    }
    engine.collect(std::min(next_flush, deadline) - now);
  }
  recording.run().duration_ns = recording.since_start(now);
}

}  // namespace

Result record(const Settings& settings) {
  occupy_standard_descriptors();
  const std::string program = find_command(settings.command.front());
  Destination destination(settings, std::string(base_name(program)));
  SignalRelay signals;
  Recording recording(settings);
  const std::unique_ptr<Engine> engine = make_preload_engine(settings, program, recording);

  Child child(program, settings.command, engine->environment(), signals.inherited());
  allow_many_descriptors();
  engine->prepare_child(child.pid());
  child.start();
  signals.start([&](int signal, bool was_broadcast) {
    if (signal == SIGCHLD) return engine->wake();
    if (!was_broadcast || getpgid(child.pid()) != getpgrp()) kill(child.pid(), signal);
  });

  std::optional<Child::End> end;
  const auto wait_for_end = [&] {
    child.has_ended(true);
    signals.stop();
    end = child.reap();
  };
  Result result = {destination.path()};
  bool is_sampling = true;
  try {
    store::Writer writer(destination.take(), destination.path());
    collect_until([&] { return child.has_ended(); }, settings, *engine, recording, writer);
    if (child.has_ended()) {
      wait_for_end();
      recording.run().exit_status = end->status;
    }
    is_sampling = false;
    engine->finish(end ? std::optional(end->cpu_ns) : std::nullopt);
    // Naming the code may take long, and the samples should be safe by then.
    writer.append(recording.profile());
    recording.symbolize();
    symbolize::stamp_sources(recording.profile());
    if (settings.archive) symbolize::archive_files(recording.profile());
    writer.finish(recording.profile());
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
