#pragma once

#include <vector>

#include "callgraph/routine.h"
#include "callgraph/value.h"

namespace sonde::callgraph {

// An instruction that leaves its function, and one place that it can go to.
struct Site {
  binary::AddressRange instruction;
  Value destination;  // a constant, an import, or unknown
  bool is_jump = false;
  bool is_direct = false;  // the instruction itself holds the destination
};

// The sites of each routine, found on all cores.
std::vector<std::vector<Site>> find_sites(const binary::Binary& binary,
                                          const std::vector<Routine>& routines);

}  // namespace sonde::callgraph
