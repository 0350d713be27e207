#pragma once

// The viewer as the build has bundled it from viewer/. Both are empty with -DSONDE_VIEWER=OFF.

#include <string_view>

namespace sonde::html {

extern const std::string_view kScript;
extern const std::string_view kStyle;

}  // namespace sonde::html
