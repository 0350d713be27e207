#include "record/obstacles.h"

#include "model/warnings/processes.h"
#include "model/warnings/signals.h"

namespace sonde::record {

model::Warning explain(wire::Obstacle obstacle) {
  using wire::Obstacle;
  namespace warnings = model::warnings;
  switch (obstacle) {
    case Obstacle::kStatic:
      return warnings::kStaticProgram();
    case Obstacle::kGo:
      return warnings::kGoProgram();
    case Obstacle::kOtherLibc:
      return warnings::kOtherLibc();
    case Obstacle::kUnreadable:
      return warnings::kUnreadableProgram();
    case Obstacle::kPrivileged:
      return warnings::kPrivilegedProgram();
    case Obstacle::kNoCollector:
      return warnings::kNoCollector();
    case Obstacle::kNoArena:
      return warnings::kArenaUnreachable();
    case Obstacle::kNested:
      return warnings::kNestedRecording();
    case Obstacle::kSandbox:
      return warnings::kSandboxed();
    case Obstacle::kTraced:
      return warnings::kTraced();
    case Obstacle::kDispatch:
      return warnings::kDispatched();
    case Obstacle::kInlineCalls:
      return warnings::kInlineCalls();
    case Obstacle::kWow64:
      return warnings::kWow64();
    case Obstacle::kNone:
    case Obstacle::kMissing:
      break;
  }
  return warnings::kCollectorNotLoaded();
}

bool suits_kernel_engine(wire::Obstacle obstacle) {
  using wire::Obstacle;
  // The kernel takes all perf events from the first two when they start.
  return obstacle != Obstacle::kPrivileged && obstacle != Obstacle::kUnreadable &&
         obstacle != Obstacle::kNested;
}

}  // namespace sonde::record
