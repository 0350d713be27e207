#pragma once

#include "binary/dwarf/sections.h"
#include "binary/elf/elf_file.h"

namespace sonde::binary {

bool has_dwarf(const ElfFile& file);

// Decompresses them on all cores. One that is damaged is left empty.
DwarfSections read_dwarf_sections(const ElfFile& file);

}  // namespace sonde::binary
