#pragma once

// What each function, module, call, line and instruction cost. Inlined functions count as functions
// of their own, and recursion counts once. The lists are in no particular order.

#include <utility>
#include <vector>

#include "query/stack_tree.h"

namespace sonde::query {

template <typename Key>
using Costs = std::vector<std::pair<Key, Cost>>;

struct Call {
  model::FunctionId caller;  // none for the root of a stack
  model::FunctionId callee;

  bool operator==(const Call&) const = default;
};

Costs<model::FunctionId> function_costs(const model::Profile& profile, const StackTree& tree);
Costs<model::ModuleId> module_costs(const model::Profile& profile, const StackTree& tree);
// The callee's cost when it is called from this caller.
Costs<Call> call_costs(const model::Profile& profile, const StackTree& tree);
// Inlined code adds to the self value of its own line, and to the total of each call site.
Costs<model::Frame> line_costs(const model::Profile& profile, const StackTree& tree);
// Only the lines of one function and of the code that is inlined in it.
Costs<model::Frame> line_costs_within(const model::Profile& profile, const StackTree& tree,
                                      model::FunctionId function);
Costs<model::LocationId> instruction_costs(const StackTree& tree);

// For each function, whether the profile saw it only as inlined code.
std::vector<bool> only_inlined(const model::Profile& profile);

}  // namespace sonde::query
