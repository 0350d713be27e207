#pragma once

#include <string>
#include <vector>

namespace sonde::compat {

// Does what gprof does with these arguments. Returns the exit status, or throws an Error.
int run_gprof(const std::vector<std::string>& arguments);

}  // namespace sonde::compat
