#pragma once

// A mapped file may shrink while it is read, as when a linker writes over it, and the kernel then
// raises SIGBUS. What is gone reads as zeros instead, so whoever gives out results must ask here.

#include <string>
#include <vector>

namespace sonde {

// Installs the handler, for all mappings of the process. map_file() calls it.
void survive_shrinking_files();

// The files whose missing part was read since the last call.
std::vector<std::string> take_shrunk_files();
// Throws an Error that names one of them.
void refuse_shrunk_files();

}  // namespace sonde
