#pragma once

#include <memory>

#include "record/engine.h"
#include "record/recording.h"
#include "record/settings.h"

namespace sonde::record {

// Samples from outside, through perf events that copy the stack. It serves the command of the
// settings, or attaches to their process at once. Throws an Error if the kernel refuses.
std::unique_ptr<Engine> make_kernel_engine(const Settings& settings, Recording& recording);

}  // namespace sonde::record
