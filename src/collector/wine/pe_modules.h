#pragma once

#include <cstdint>
#include <string_view>

#include "collector/modules.h"
#include "collector/wine/reader.h"
#include "collector/wine/recent_pe_modules.h"

namespace sonde::collector::wine {

// Like find_module(), for the modules in the Windows loader's list. Their code is often anonymous
// memory, so the kernel's maps do not show them. Safe in a signal handler.
Lookup find_pe_module(std::uint64_t address, Reader& reader, wire::Stream& stream,
                      RecentPeModules* recent, unwind::Code& code);

// By its file's name. It has no number, and is empty if there is none.
unwind::Code find_pe_module_named(std::u16string_view name, Reader& reader);

}  // namespace sonde::collector::wine
