#pragma once

// A mapped file may shrink while it is read, as when a linker writes over it, and the kernel then
// raises SIGBUS. What is gone reads as zeros instead, so whoever gives out results must ask here.

#include <string>
#include <string_view>
#include <vector>

namespace sonde {

// For map_file() and Mapping.
void watch_mapping(std::string_view bytes, const std::string& path);
void forget_mapping(const char* start);

// The files whose missing part was read since the last call.
std::vector<std::string> take_shrunk_files();
// Throws an Error that names one of them.
void refuse_shrunk_files();

}  // namespace sonde
