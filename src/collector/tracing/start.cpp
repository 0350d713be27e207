#include "collector/tracing/start.h"

#include "collector/session.h"
#include "collector/tracing.h"

namespace sonde::collector {

void start_tracing() {
  find_operators();
  find_condition_functions();
  if (!is_recording()) return;

  const wire::TraceSettings& wanted = session.settings.tracing;
  if (wanted.heap) {
    start_heap_tracing();
    start_operator_tracing();
    start_mapping_tracing();
  }
  if (wanted.io || wanted.wall) start_stdio_tracing();
}

}  // namespace sonde::collector
