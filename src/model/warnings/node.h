#pragma once

// What V8, the engine of Node, can keep from being recorded.

#include <string_view>

#include "model/warning.h"

namespace sonde::model::warnings {

inline constexpr WarningType<std::string_view> kV8Unknown{
    "v8-unknown",
    "This build of {} keeps its functions in a way that sonde does not know, so its stacks are "
    "native only.",
    "Use Node 18, 20, 22, or 24 to 26.",
};

inline constexpr WarningType<std::string_view> kV8Unreadable{
    "v8-unreadable",
    "The memory of {} may not be read, so its stacks have no JavaScript functions.",
    "Start it with sonde record and the preload engine, or record as root.",
};

}  // namespace sonde::model::warnings
