#include "collector/tracing.h"

namespace sonde::collector {

void start_heap_hooks() {}

}  // namespace sonde::collector
