#pragma once

#include "perf/code_finder.h"
#include "perf/wine/call_paths.h"

namespace sonde::perf::wine {

// A stack that is read from a running thread may join the frames of calls that have returned to
// those of later ones, or to any other data. This says whether the frames start where Wine starts a
// thread or a fiber, and each can call the next. They must be those of the latest walks.
bool is_call_path(const CodeFinder& finder, const SampledThread& thread, const Frames& frames);

}  // namespace sonde::perf::wine
