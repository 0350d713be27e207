#pragma once

// Whether this process runs a Windows or Winelib program.

#include <cstdint>
#include <string_view>

#include "inject/text.h"
#include "wire/abi.h"

namespace sonde::collector::wine {

// Only these collectors have the rest of the folder, and can walk a Windows program's stack.
inline constexpr bool kIsPossible =
    wire::kOwnAbi == wire::Abi::kX86_64 || wire::kOwnAbi == wire::Abi::kI386;

enum class Presence : std::uint8_t {
  kNone,
  kSupported,
  // A 32-bit program in a 64-bit process. Wine takes the register of our thread-local storage.
  kWow64,
};

// These are written only by detect().
inline constinit Presence presence = Presence::kNone;
// The program has the other width, so this process only runs start.exe, and waits for it.
inline constinit bool is_starter = false;

// Once, at the start.
void detect(char** arguments, char** environment);

// Writes the folder that a drive letter stands for, without a slash at its end.
void write_drive(char letter, inject::Text& path);

}  // namespace sonde::collector::wine
