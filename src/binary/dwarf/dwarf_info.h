#pragma once

#include <memory>
#include <string>

#include "binary/debug_info.h"
#include "binary/dwarf/sections.h"

namespace sonde::binary {

// `shared` is from the file that dwz made, or empty. The layout must outlive the result.
std::unique_ptr<DebugInfo> open_dwarf(const std::string& path, const Layout& layout,
                                      DwarfSections sections, DwarfSections shared);

}  // namespace sonde::binary
