#pragma once

// The operands of a comparison: `BEFORE AFTER`, or `BEFORE... --vs AFTER...`.

#include <array>
#include <vector>

#include "cli/options.h"
#include "import/inputs.h"

namespace sonde::cli {

using Sides = std::array<std::vector<import::Input>, 2>;

// Before parsing: turns --vs into an operand.
Arguments mark_divider(Arguments arguments);
bool has_divider(const Arguments& operands);

// Throws a UsageError unless each side has an input.
Sides find_sides(const Arguments& operands);

}  // namespace sonde::cli
