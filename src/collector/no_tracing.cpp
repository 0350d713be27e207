#include "collector/tracing.h"

namespace sonde::collector {

void start_tracing() {}
void begin_traced_wait(const void* /*token*/) {}
void end_traced_wait(const void* /*token*/) {}

}  // namespace sonde::collector
