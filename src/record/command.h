#pragma once

#include <string>
#include <vector>

#include "inject/program.h"

namespace sonde::record {

// The words as exec takes them. The pointers last as long as `command`.
std::vector<char*> to_arguments(const std::vector<std::string>& command);

// What the collector would go into: the program in the file `path`, or the one that it emulates.
inject::Program inspect_command(const std::string& path, const std::vector<std::string>& command);

}  // namespace sonde::record
