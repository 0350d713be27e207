#pragma once

#include <string>
#include <string_view>

namespace sonde::record {

// A signal by number, or as `kill -l` names it in any letter case. Throws a UsageError, which names
// `option`, unless it is one that a program can spare.
int parse_spare_signal(std::string_view option, const std::string& given);

}  // namespace sonde::record
