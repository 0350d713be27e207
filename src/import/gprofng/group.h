#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sonde::import::gprofng {

// Whether a file that starts with these bytes is an experiment group: a list of experiments.
bool is_group(std::string_view start);

// The paths that the text of the group file `path` lists. Throws an Error that names a line whose
// path does not exist, or if there is none.
std::vector<std::string> group_members(std::string_view text, const std::string& path);

}  // namespace sonde::import::gprofng
