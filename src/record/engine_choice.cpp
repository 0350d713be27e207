#include "record/engine_choice.h"

#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "record/command.h"
#include "record/kernel/kernel_engine.h"
#include "record/obstacles.h"
#include "record/preload/preload_engine.h"

namespace sonde::record {
namespace {

// At once, since the run may be long.
void warn_now(const model::Warning& warning, Recording& recording) {
  recording.warn(warning);
  std::fputs(fmt::format("sonde: {} {}\n", printable(warning.cause), warning.remedy).c_str(),
             stderr);
}

// The kernel sees only the emulator.
void warn_of_unseen_guest(wire::Obstacle obstacle, Recording& recording) {
  const model::Warning why = explain(obstacle);
  warn_now({fmt::format("The emulator is recorded in place of its program. {}", why.cause),
            obstacle == wire::Obstacle::kNoCollector
                ? "Install the cross compiler for it, and build sonde again."
                : "Only a program that is linked dynamically with glibc can be recorded there."},
           recording);
}

// The program is still worth its CPU profile.
void warn_of_no_tracing(const Settings& settings, const std::string& program,
                        const model::Warning& why, Recording& recording) {
  warn_now({fmt::format("{} could not apply to {}, so only CPU time is recorded. {}",
                        tracing_options(settings), base_name(program), why.cause),
            "Tracing needs a program that is linked dynamically with glibc."},
           recording);
}

}  // namespace

std::string tracing_options(const Settings& settings) {
  const wire::TraceSettings& tracing = settings.tracing;
  std::vector<std::string> names;
  if (tracing.heap) names.emplace_back(tracing.heap_sample_bytes != 0 ? "--heap-sample" : "--heap");
  if (tracing.locks) names.emplace_back("--locks");
  if (tracing.io) names.emplace_back("--io");
  if (tracing.wall) names.emplace_back("--wall");
  return join(names, ", ");
}

std::unique_ptr<Engine> choose_engine(const Settings& settings, const std::string& program,
                                      Recording& recording) {
  using wire::Obstacle;
  const inject::Program found = inspect_command(program, settings.command);
  const Obstacle obstacle = preload_obstacle(found);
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
    std::unique_ptr<Engine> engine = make_kernel_engine(settings, recording);
    if (!wants_kernel && is_foreign(found.abi, wire::kOwnAbi))
      warn_of_unseen_guest(obstacle, recording);
    if (settings.tracing.any()) warn_of_no_tracing(settings, program, why, recording);
    return engine;
  } catch (const Error& refusal) {
    if (wants_kernel) throw;
    throw Error("cannot record {}. {} That takes the kernel engine, but {}", program, why.cause,
                refusal.what());
  }
}

}  // namespace sonde::record
