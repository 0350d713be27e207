#include "collector/tracing/start.h"

#include "collector/session.h"
#include "collector/tracing.h"

namespace sonde::collector {

void start_tracing() {
  find_operators();
  find_condition_functions();

  const wire::TraceSettings wanted =
      is_recording() ? session.settings.tracing : wire::TraceSettings{};
  start_mutex_hook(wanted.locks || wanted.wall);
  if (wanted.heap) {
    start_heap_tracing();
    start_operator_tracing();
    start_mapping_tracing();
  } else {
    pass_heap_calls_on();
  }
  if (wanted.io || wanted.wall) start_stdio_tracing();
}

}  // namespace sonde::collector
