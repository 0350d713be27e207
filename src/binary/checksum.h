#pragma once

#include <string>
#include <string_view>

namespace sonde::binary {

// The checksum that DWARF gives a source file with this text: its MD5, in hex.
std::string checksum_of(std::string_view text);

}  // namespace sonde::binary
