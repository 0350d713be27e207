#pragma once

// Unsigned integers of 1 to 8 bytes in a stated byte order.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sonde {

inline std::uint64_t read_unsigned(std::string_view bytes,
                                   std::endian order = std::endian::little) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char byte = bytes[order == std::endian::big ? i : bytes.size() - 1 - i];
    value = value << 8 | static_cast<unsigned char>(byte);
  }
  return value;
}

inline void append_unsigned(std::string& out, std::uint64_t value, std::size_t size,
                            std::endian order = std::endian::little) {
  for (std::size_t i = 0; i < size; ++i) {
    out += static_cast<char>(value >> 8 * (order == std::endian::big ? size - 1 - i : i));
  }
}

}  // namespace sonde
