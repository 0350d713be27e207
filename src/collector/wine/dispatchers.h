#pragma once

// Wine's dispatchers move between a thread's Windows stack and its Unix stack, and their unwind
// data is wrong or leads elsewhere. wide/ crosses them for 64 bits, and narrow/ for 32, by the
// layouts in unwind/pe/wine_frames.h. What each has saved is checked as it is read. Safe in a
// signal handler.

#include <cstdint>

#include "collector/wine/ntdll.h"
#include "collector/wine/reader.h"
#include "unwind/dwarf/row.h"
#include "unwind/frame.h"

namespace sonde::collector::wine {

// Before any code of the program has run. It reads ntdll.dll in place, which is never unloaded.
void study_ntdll(const Ntdll& ntdll);

// If the function that starts at `function` is a dispatcher, this replaces `row`, which comes from
// its unwind data, with one for this very frame. Where a check fails, that row cuts the stack.
void correct_elf_row(std::uint64_t function, const unwind::dwarf::Site& site, Reader& reader,
                     unwind::dwarf::Row& row);
// The row of a frame in a PE module, corrected likewise.
bool find_pe_row(const unwind::Code& module, const unwind::dwarf::Site& site, Reader& reader,
                 unwind::dwarf::Row& row);
// That of a frame outside all modules, if the program has registered unwind data for it.
bool find_generated_row(const unwind::dwarf::Site& site, Reader& reader, unwind::dwarf::Row& row);

}  // namespace sonde::collector::wine
