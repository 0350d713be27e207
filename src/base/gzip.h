#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sonde {

bool is_gzip(std::string_view start);
std::string gzip(std::string_view bytes);
// Throws an Error if the data is damaged, cut short or unpacks to more than `limit` bytes.
std::string gunzip(std::string_view bytes, std::size_t limit);

}  // namespace sonde
