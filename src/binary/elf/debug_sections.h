#pragma once

#include "binary/dwarf/sections.h"
#include "binary/elf/elf_file.h"

namespace sonde::binary {

bool has_dwarf(const ElfFile& file);

struct DebugSection {
  std::string_view bytes;  // empty if it is missing or damaged
  Mapping storage;         // if it was compressed
};

// `kind` is what follows `.debug_`.
DebugSection read_debug_section(const ElfFile& file, const std::string& kind);

// Decompresses them on all cores. One that is damaged is left empty.
DwarfSections read_dwarf_sections(const ElfFile& file);

}  // namespace sonde::binary
