#include <atomic>
#include <csignal>

#include "base/error.h"
#include "base/text.h"
#include "record/destination.h"
#include "record/kernel/kernel_engine.h"
#include "record/main_loop.h"
#include "record/procfs.h"
#include "record/record.h"
#include "record/signal_relay.h"
#include "record/task_status.h"

namespace sonde::record {
namespace {

// The id of any thread stands for its process.
std::uint32_t find_process(std::uint32_t id) {
  const std::vector<std::uint32_t> group = read_status_numbers(id, "Tgid:");
  if (group.empty() || !is_running(group.front())) {
    throw Error("no process {} is running; in a container, give the pid that ps shows there", id);
  }
  return group.front();
}

std::string file_stem(std::string name) {
  std::erase_if(name, [](char letter) { return letter == '/'; });
  return name.empty() ? "process" : printable(name);
}

}  // namespace

Result attach(Settings settings, const std::function<void()>& on_attached) {
  occupy_standard_descriptors();
  allow_many_descriptors();
  const std::uint32_t pid = find_process(*settings.pid);
  const std::string name = thread_name(pid, pid);
  settings.pid = pid;
  settings.command = read_command(pid);
  if (settings.command.empty()) settings.command = {name};

  Destination destination(settings, file_stem(name));
  std::atomic<bool> is_interrupted = false;
  SignalRelay signals({settings.toggle_signal});
  Recording recording(settings);
  const std::unique_ptr<Engine> engine = make_kernel_engine(settings, recording);
  signals.start([&](int signal, bool /*was_broadcast*/) {
    if (signal == settings.toggle_signal) return recording.toggle_pause();
    if (signal != SIGCHLD) is_interrupted = true;
  });
  on_attached();

  RecordingFile file(destination);
  collect_until([&] { return is_interrupted || !is_running(pid); }, settings, *engine, recording,
                file);
  engine->finish(std::nullopt);
  complete(settings, recording, file);
  return {.path = destination.path(), .is_whole = true};
}

}  // namespace sonde::record
