#include "collector/wine/process.h"

#include "collector/wine/dispatchers.h"
#include "collector/wine/pe_modules.h"

namespace sonde::collector::wine {

bool WindowsProcess::find_code(std::uint64_t address, unwind::Code& code) {
  pe_module_ = {};
  // A Winelib module is in both loaders' lists, and is an ELF file.
  if (elf_.find_code(address, code)) return true;
  const Lookup lookup = find_pe_module(address, reader_, stream_, recent_pe_, pe_module_);
  found_arena_full_ |= lookup == Lookup::kArenaFull;
  code = pe_module_;
  return lookup == Lookup::kFound;
}

bool WindowsProcess::find_row(const unwind::dwarf::Site& site, unwind::dwarf::Row& row) {
  if (pe_module_.size == 0) {
    if (!elf_.find_row(site.pc, row)) return false;
    correct_elf_row(row.function, site, reader_, row);
    return true;
  }
  return find_pe_row(pe_module_, site, reader_, row);
}

}  // namespace sonde::collector::wine
