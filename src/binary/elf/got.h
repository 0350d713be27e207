#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "binary/elf/elf_file.h"
#include "binary/format.h"

namespace sonde::binary {

// What each entry of the global offset table will hold when the program runs.
class Got {
 public:
  struct Entry : Slot {
    std::string_view symbol;  // that the loader looks up, even if this file defines it
  };

  // `ifuncs` name the entries that a resolver fills.
  Got(const ElfFile& file, const std::vector<ElfSymbol>& dynamic,
      const std::vector<Symbol>& ifuncs);

  // Null outside the table.
  const Entry* at(std::uint64_t address) const;

 private:
  void read_stored_addresses(const ElfFile& file);
  void bind_mips_globals(const ElfFile& file, const std::vector<ElfSymbol>& dynamic);
  void relocate(const ElfFile& file, const std::vector<ElfSymbol>& dynamic,
                const std::vector<Symbol>& ifuncs);

  std::unordered_map<std::uint64_t, Entry> entries_;
};

}  // namespace sonde::binary
