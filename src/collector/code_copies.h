#pragma once

// Parts of a module's file that the program has mapped a second time to run them there, as V8 does
// with its builtins. The loader knows nothing of those.

#include <cstddef>
#include <cstdint>

namespace sonde::collector {

struct CodeCopy {
  std::uintptr_t start = 0;
  std::uintptr_t size = 0;
  std::uintptr_t original = 0;  // in a permanent module
};

// For a mapping that has just been made.
void update_code_copies(const void* address, std::size_t size, int protection, int descriptor,
                        std::uint64_t offset);

// Safe in a signal handler.
bool find_code_copy(std::uintptr_t address, CodeCopy& copy);

}  // namespace sonde::collector
