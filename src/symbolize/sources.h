#pragma once

// Source files: noting what they were when a program was recorded, and finding the same text later.

#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"

namespace sonde::symbolize {

// For the end of a recording: gives a checksum to each source that the compiler gave none.
void stamp_sources(model::Profile& profile);
// After that: copies a source into its row, if it is there and unchanged.
void archive_source(model::SourceFile& file);

// Sources whose path began with `from` are now under `to`.
struct SourceMapping {
  std::string from;
  std::string to;
};

struct SourceText {
  std::vector<std::string> lines;      // empty if there is no text that can be trusted
  std::optional<std::string> problem;  // with its remedy
};

// Looks in the profile, at the mapped and the old path, along the symbol path, and on debuginfod.
// `module` is one that has code from the file.
SourceText find_source(const model::SourceFile& file, const model::Module& module,
                       const std::vector<SourceMapping>& mappings);

}  // namespace sonde::symbolize
