#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string_view>

#include "base/text.h"

namespace sonde::compat {

// Tells the user something on stderr.
inline void print_note(std::string_view text) {
  fmt::print(stderr, "sonde: {}\n", printable(text));
}

}  // namespace sonde::compat
