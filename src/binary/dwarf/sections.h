#pragma once

#include <string_view>
#include <vector>

#include "base/file.h"
#include "binary/layout.h"

namespace sonde::binary {

// The sections that give names and lines. Those about variables are never read.
struct DwarfSections {
  Target target;
  std::string_view info, abbrev, aranges, line, line_str, str, str_offsets, addr, ranges, rnglists;
  std::vector<Mapping> storage;  // for those that were compressed
};

}  // namespace sonde::binary
