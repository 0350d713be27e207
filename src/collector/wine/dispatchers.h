#pragma once

// All that depends on Wine's version. Wine's dispatchers move between a thread's Windows stack and
// its Unix stack, and their unwind data is wrong or leads elsewhere. Each is known by its machine
// code, and what it saved is checked as it is read. Safe in a signal handler.

#include <cstdint>

#include "collector/wine/reader.h"
#include "unwind/dwarf/row.h"

namespace sonde::collector::wine {

// If the function that starts at `function` is a dispatcher, these replace `row`, which comes from
// its unwind data, with one for this very frame. Where a check fails, that row cuts the stack.
void correct_elf_row(std::uint64_t function, const unwind::dwarf::Site& site, Reader& reader,
                     unwind::dwarf::Row& row);
void correct_pe_row(std::uint64_t function, const unwind::dwarf::Site& site, Reader& reader,
                    unwind::dwarf::Row& row);

}  // namespace sonde::collector::wine
