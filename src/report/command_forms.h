#pragma once

#include <string>
#include <vector>

namespace sonde::report {

// Commands of one program, such as a compiler's in a build, differ in a few words that may stand
// anywhere. For each command, this gives ever shorter forms that keep those words. It gives none
// for a command that has no word of that kind.
std::vector<std::vector<std::string>> shorter_forms(const std::vector<std::string>& commands);

}  // namespace sonde::report
