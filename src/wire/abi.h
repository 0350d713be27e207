#pragma once

#include <cstdint>
#include <string_view>

namespace sonde::wire {

enum class Abi : std::uint8_t { kUnknown, kX86_64, kI386, kX32, kAArch64 };

// That of the code that includes this.
inline constexpr Abi kOwnAbi =
#if defined(__aarch64__)
    Abi::kAArch64;
#elif defined(__x86_64__) && defined(__ILP32__)
    Abi::kX32;
#elif defined(__x86_64__)
    Abi::kX86_64;
#elif defined(__i386__)
    Abi::kI386;
#else
    Abi::kUnknown;
#endif

// As in reports. The file names of the collectors have it in lower case.
constexpr std::string_view name_of(Abi abi) {
  switch (abi) {
    case Abi::kX86_64:
      return "x86-64";
    case Abi::kI386:
      return "i386";
    case Abi::kX32:
      return "x32";
    case Abi::kAArch64:
      return "AArch64";
    case Abi::kUnknown:
      break;
  }
  return "";
}

constexpr bool is_x86(Abi abi) {
  return abi == Abi::kX86_64 || abi == Abi::kI386 || abi == Abi::kX32;
}

// Whether a program of `abi` needs an emulator where those of `host` need none.
constexpr bool is_foreign(Abi abi, Abi host) {
  return abi != Abi::kUnknown && abi != host && !(is_x86(abi) && is_x86(host));
}

}  // namespace sonde::wire
