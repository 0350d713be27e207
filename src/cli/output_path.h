#pragma once

// Checks that keep a slip in -o from destroying a profile.

#include <span>
#include <string>

#include "import/inputs.h"

namespace sonde::cli {

// Throws an Error if `path` is one of the inputs, under any name.
void refuse_to_replace_input(const std::string& path, std::span<const import::Input> inputs);

bool holds_recording(const std::string& path);

}  // namespace sonde::cli
