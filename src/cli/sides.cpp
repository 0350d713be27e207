#include "cli/sides.h"

#include <algorithm>

#include "base/error.h"

namespace sonde::cli {
namespace {

// --vs has a place among the operands, which an option cannot have. So it passes through the parser
// as a word that no file can be named.
const std::string kDivider("vs\0", 3);

}  // namespace

Arguments mark_divider(Arguments arguments) {
  std::ranges::replace(arguments, "--vs", kDivider);
  return arguments;
}

bool has_divider(const Arguments& operands) { return std::ranges::count(operands, kDivider) > 0; }

Sides find_sides(const Arguments& operands) {
  const auto divider = std::ranges::find(operands, kDivider);
  if (divider == operands.end()) {
    if (operands.size() == 2 && std::ranges::any_of(operands, import::is_group))
      return {import::find_inputs({operands[0]}), import::find_inputs({operands[1]})};
    const auto inputs =
        operands.size() < 2 ? std::vector<import::Input>() : import::find_inputs(operands);
    if (inputs.size() != 2) {
      throw UsageError("give two profiles, BEFORE and AFTER, or several on each side of --vs");
    }
    return {{{inputs.front()}, {inputs.back()}}};
  }
  const Arguments before(operands.begin(), divider);
  const Arguments after(divider + 1, operands.end());
  if (before.empty() || after.empty() || has_divider(after)) {
    throw UsageError("--vs stands once, between the earlier profiles and the later ones");
  }
  return {import::find_inputs(before), import::find_inputs(after)};
}

}  // namespace sonde::cli
