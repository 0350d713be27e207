#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "model/profile.h"

namespace sonde::exports {

// Writes the gmon.out of one module: of those that match `pattern`, or of all if that is empty, the
// one with the most calls, or else the most time. Returns what the user should know of it. Throws
// an Error if there is none.
std::vector<std::string> write_gmon(const model::Profile& profile, const std::string& pattern,
                                    std::FILE* out);

}  // namespace sonde::exports
