#pragma once

#include "perf/host.h"

namespace sonde::perf::wine {

// The row of a frame outside all modules, if a 64-bit Windows program has registered one.
bool find_generated_row(Host& host, const SampledThread& thread, const unwind::dwarf::Site& site,
                        unwind::dwarf::Row& row);

}  // namespace sonde::perf::wine
