#pragma once

#include <vector>

#include "callgraph/call_graph.h"
#include "callgraph/sites.h"

namespace sonde::callgraph {

// Makes a node of each routine, and arcs of their sites, leading through stubs and veneers.
CallGraph build_graph(const binary::Binary& binary, const std::vector<Routine>& routines,
                      const std::vector<std::vector<Site>>& sites);

}  // namespace sonde::callgraph
