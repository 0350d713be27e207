#pragma once

#include <cstddef>
#include <cstdint>

#include "collector/code_copies.h"
#include "collector/wine/ntdll.h"
#include "collector/wine/wine.h"

namespace sonde::collector {

// After each call of mmap that has succeeded.
inline void note_mapping(const void* address, std::size_t size, int protection, int descriptor,
                         std::uint64_t offset) {
  update_code_copies(address, size, protection, descriptor, offset);
  if constexpr (wine::kIsPossible) {
    if (wine::presence == wine::Presence::kSupported) wine::watch_for_ntdll();
  }
}

}  // namespace sonde::collector
