#include "collector/tracing/heap/start.h"

#include "collector/session.h"
#include "collector/tracing.h"

namespace sonde::collector {

void start_heap_hooks() {
  find_operators();
  if (!is_recording() || !session.settings.tracing.heap) return pass_heap_calls_on();
  start_heap_tracing();
  start_operator_tracing();
  start_mapping_tracing();
}

}  // namespace sonde::collector
