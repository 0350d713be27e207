#pragma once

#include <string>
#include <vector>

namespace sonde::compat {

// Does what `gprofng display text` does with these arguments. Returns the exit status, or throws an
// Error.
int run_display_text(const std::vector<std::string>& arguments);

}  // namespace sonde::compat
