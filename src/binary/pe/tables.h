#pragma once

// The tables of a PE file that the loader reads. LLVM's readers of these trust every offset.

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/pe/pe_file.h"

namespace sonde::binary {

// A slot of the import address table.
struct PeImport : AddressRange {
  std::string name;  // `user32.dll#12` if it is imported by number
};

// Sorted by address. With those that are loaded on first use.
std::vector<PeImport> read_imports(const PeFile& file);

// Those that have a name.
std::vector<Symbol> read_exports(const PeFile& file);

// The functions of an x86-64 file that have unwind data, sorted by address.
std::vector<AddressRange> read_function_table(const PeFile& file);

}  // namespace sonde::binary
