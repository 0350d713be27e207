#pragma once

#include "model/profile.h"

namespace sonde::symbolize {

// Prepares a profile to gain from debug files that were not at hand when it was recorded. Each
// module that has no line numbers, and whose file can be found, loses its frames, so that the
// Symbolizer makes them anew.
void forget_frames_without_lines(model::Profile& profile);

}  // namespace sonde::symbolize
