#pragma once

#include <vector>

#include "gprof/tally.h"

namespace sonde::gprof {

// The strongly connected components of a graph. Callees come before their callers, and the first
// member of a component is the one at which a search from the lowest id entered it.
std::vector<std::vector<SymbolId>> find_components(
    const Table<std::vector<SymbolId>, SymbolId>& callees);

}  // namespace sonde::gprof
