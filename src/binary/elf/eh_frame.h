#pragma once

#include <vector>

#include "binary/elf/elf_file.h"

namespace sonde::binary {

// The code that each entry of .eh_frame covers. LLVM's reader would also decode all the rules.
std::vector<AddressRange> read_eh_frame_ranges(const ElfFile& file);

}  // namespace sonde::binary
