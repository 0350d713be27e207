#pragma once

#include <span>
#include <string>

#include "import/inputs.h"

namespace sonde::cli {

// Keeps a slip in -o from destroying a profile. Throws an Error if `path` is one of the inputs,
// under any name, or any other recording.
void refuse_to_replace_profile(const std::string& path, std::span<const import::Input> inputs);

}  // namespace sonde::cli
