#pragma once

#include <cstdint>
#include <string_view>

namespace sonde::binary {

// The text from an offset to the next zero byte, or to the end. Empty if the offset lies outside.
inline std::string_view string_at(std::string_view bytes, std::uint64_t offset) {
  if (offset >= bytes.size()) return {};
  bytes.remove_prefix(offset);
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace sonde::binary
