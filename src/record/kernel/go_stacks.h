#pragma once

#include <vector>

#include "record/kernel/snapshot.h"

namespace sonde::record::kernel {

// Go runs parts of its runtime, C code and the vDSO on the thread's stack, and a sample there has
// no copy of the goroutine's. The kernel's chain of frame pointers crosses the gap.
//
// Given the outermost frame of a walk that has just ended, this returns the goroutine's frames
// that led to it, the outermost first. It is empty if there are none, or the chain lacks them.
std::vector<unwind::Frame> frames_of_goroutine(Snapshot& snapshot, unwind::Frame outermost,
                                               std::string_view chain);

}  // namespace sonde::record::kernel
