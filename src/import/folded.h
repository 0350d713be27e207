#pragma once

// Folded stacks, as flame graph tools exchange them: lines of `outer;inner;leaf COUNT`.

#include <string>
#include <string_view>

#include "model/profile.h"

namespace sonde::import {

// `start` may end within a line.
bool is_folded(std::string_view start);

// The counts become the metric `samples`. Throws an Error that names `path` and the line.
model::Profile read_folded(std::string_view text, const std::string& path);

}  // namespace sonde::import
