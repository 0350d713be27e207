#pragma once

#include <string>
#include <vector>

#include "binary/layout.h"

namespace sonde::binary {

// A global or static variable.
struct Variable : AddressRange {
  std::string symbol;
};

// Those that an ELF file or its debug file names, by address. Throws an Error if it is none.
std::vector<Variable> read_variables(const std::string& path);

}  // namespace sonde::binary
