#pragma once

// How the cost of a function, or of a sequence of calls, divides among its callers and callees.

#include <map>
#include <span>
#include <vector>

#include "compat/display/views/rows.h"

namespace sonde::compat::display {

// The callers add up to the inclusive value, and so do the callees and `self`. To keep that true in
// recursion, a stack counts only where the subject is on it for the last time.
struct Attribution {
  std::map<model::FunctionId, SeriesCosts> callers;  // none stands for <Total>
  SeriesCosts self;
  std::map<model::FunctionId, SeriesCosts> callees;
};

// Of every function, and of <Total> under no id.
std::map<model::FunctionId, Attribution> attribute_functions(const Scope& scope);
Attribution attribute_fragment(const Scope& scope, std::span<const model::FunctionId> fragment);

}  // namespace sonde::compat::display
