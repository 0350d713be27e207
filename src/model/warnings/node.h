#pragma once

// What V8, the engine of Node, can keep from being recorded.

#include <string_view>

#include "model/warning.h"

namespace sonde::model::warnings {

inline constexpr WarningType<std::string_view> kV8Unknown{
    "v8-unknown",
    "This build of {} keeps its functions in a way that sonde does not know, so its stacks are "
    "native only.",
    "Use Node 18 to 26.",
};

inline constexpr WarningType<std::string_view> kV8Unreadable{
    "v8-unreadable",
    "The memory of {} may not be read, so its stacks have no JavaScript functions.",
    "Start it with sonde record and the preload engine, or record as root.",
};

inline constexpr WarningType<std::string_view> kV8WithoutLines{
    "v8-without-lines",
    "{} of the time is in optimised JavaScript for which V8 keeps no lines, as for Maglev's in "
    "Node 24. "
    "Functions that are inlined there count as their callers.",
    "Run node with --no-maglev, or use Node 25 or later.",
};

}  // namespace sonde::model::warnings
