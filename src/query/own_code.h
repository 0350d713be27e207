#pragma once

// Which functions the user wrote, as against those of the system, a toolchain or a package.

#include <string>
#include <vector>

#include "query/names.h"

namespace sonde::query {

// Those whose source or binary lies in one of the folders. Without folders, it guesses from where
// sources and binaries lie; docs/filters.md has the rules.
FunctionSet own_functions(const model::Profile& profile, const std::vector<std::string>& folders);

// For each module, whether the user has built it rather than installed it.
std::vector<bool> built_modules(const model::Profile& profile);

// For a summary, which must show something: all code, if none is the user's.
FunctionSet or_all_code(const model::Profile& profile, FunctionSet own);

// Whether the function is a marker, such as `[unplaced]`. Markers are nobody's code, but hiding
// them would book their time to a function that did not spend it.
inline bool is_marker(const model::Profile& profile, model::FunctionId function) {
  return profile.modules[profile.functions[function].module].kind == model::ModuleKind::kMarkers;
}

// The markers that may stand for the user's code, or for none at all. Go up to 1.20 omits a frame
// of its own runtime, which is no such thing.
FunctionSet markers_to_keep(const model::Profile& profile);

// Stands for the stacks that hold none of the user's code.
inline constexpr const char* kOtherCode = "[other code]";

}  // namespace sonde::query
