#include "collector/tracing.h"

namespace sonde::collector {

void start_wait_hooks() {}
void begin_traced_wait(const void* /*token*/) {}
void end_traced_wait(const void* /*token*/) {}

}  // namespace sonde::collector
