#include "collector/control.h"

#include <sonde.h>

#include "collector/kernel.h"
#include "collector/session.h"

namespace sonde::collector {
namespace {

wire::PauseSwitch& pause_switch() { return session.arena.header->pause_switch; }

void set_paused(bool is_paused) {
  if (pause_switch().set(is_paused)) announce_alone(wire::Pause{.is_paused = is_paused});
}

void mark(const char* name) {
  std::size_t size = 0;
  while (name && size < SONDE_MARK_MAX && name[size] != 0) ++size;
  announce_alone(wire::Mark{.image = session.image}, name, size);
}

void on_toggle_signal(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {
  if (!is_recording()) return;
  if (const auto is_paused = pause_switch().toggle(now(), session.pid)) {
    announce_alone(wire::Pause{.is_paused = *is_paused});
  }
}

}  // namespace

void start_control() {
  if (!is_recording() || session.settings.toggle_signal == 0) return;
  const KernelAction action = {on_toggle_signal, SA_SIGINFO | SA_RESTART | kHasRestorer,
                               machine::sonde_return_from_signal, kAllSignals};
  kernel(SYS_rt_sigaction, session.settings.toggle_signal, &action, nullptr, sizeof(SignalMask));
}

bool obey_request(int option, long request, long name) {
  if (option != SONDE_PRCTL_OPTION) return false;
  if (!is_recording()) return true;
  if (request == SONDE_REQUEST_PAUSE) set_paused(true);
  if (request == SONDE_REQUEST_RESUME) set_paused(false);
  if (request == SONDE_REQUEST_MARK) mark(reinterpret_cast<const char*>(name));
  return true;
}

}  // namespace sonde::collector
