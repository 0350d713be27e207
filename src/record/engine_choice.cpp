#include "record/engine_choice.h"

#include "base/error.h"
#include "record/kernel/kernel_engine.h"
#include "record/obstacles.h"
#include "record/preload/preload_engine.h"

namespace sonde::record {

std::unique_ptr<Engine> choose_engine(const Settings& settings, const std::string& program,
                                      Recording& recording) {
  using wire::Obstacle;
  const Obstacle obstacle = preload_obstacle(program);
  const model::Warning why = explain(obstacle);
  // If there is no such program, exec will say why.
  const bool can_preload = obstacle == Obstacle::kNone || obstacle == Obstacle::kMissing;
  const bool wants_kernel = settings.engine == EngineChoice::kKernel || !settings.counters.empty();

  if (settings.engine == EngineChoice::kPreload || (can_preload && !wants_kernel)) {
    return make_preload_engine(settings, program, recording);
  }
  if (settings.calls) {
    throw Error("cannot count the calls of {}. {} Record it without --calls.", program, why.cause);
  }
  // The kernel takes all perf events from such a program when it starts.
  if (obstacle == Obstacle::kPrivileged || obstacle == Obstacle::kUnreadable) {
    throw Error("cannot record {}. {} {}", program, why.cause, why.remedy);
  }
  try {
    return make_kernel_engine(settings, recording);
  } catch (const Error& refusal) {
    if (wants_kernel) throw;
    throw Error("cannot record {}. {} That takes the kernel engine, but {}", program, why.cause,
                refusal.what());
  }
}

}  // namespace sonde::record
