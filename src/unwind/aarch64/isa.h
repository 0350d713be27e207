#pragma once

#include "unwind/registers.h"

namespace sonde::unwind {

inline constexpr Isa kAArch64 = {.word_size = 8,
                                 .stack_pointer = 31,
                                 .frame_pointer = 29,
                                 .program_counter = 32,
                                 .link_register = 30};

namespace aarch64 {

inline constexpr std::uint64_t kInstructionSize = 4;

// Code that was built with -mbranch-protection signs its return address in the unused high bits.
// Stripping one that is not signed changes nothing, so no walk needs to know which are.
inline std::uint64_t strip_signature(std::uint64_t address) {
#if defined(__aarch64__)
  // Only the CPU knows how many bits an address has. An older one takes xpaclri for a nop.
  asm("mov x30, %0; hint 7; mov %0, x30" : "+r"(address) : : "x30");
  return address;
#else
  constexpr unsigned kUsualAddressBits = 48;
  return address & ((std::uint64_t{1} << kUsualAddressBits) - 1);
#endif
}

}  // namespace aarch64
}  // namespace sonde::unwind
