#include "collector/tracing/waits/start.h"

#include "collector/tracing.h"
#include "collector/tracing/waits/call.h"

namespace sonde::collector {

void start_wait_hooks() {
  start_lock_hooks();
  if (is_recording() && traces_io()) start_stdio_tracing();
}

}  // namespace sonde::collector
