#pragma once

// The registers in a sample. The kernel numbers them in asm/perf_regs.h, for its own CPU alone.

#include <cstdint>
#include <span>

#include "unwind/aarch64/isa.h"
#include "unwind/x86/isa.h"

namespace sonde::record::kernel {

struct RegisterSet {
  const unwind::Isa* isa = nullptr;             // null if sonde cannot walk such a program's stack
  std::span<const std::uint8_t> dwarf_numbers;  // of the first registers of a sample
};

#if defined(__aarch64__)

// x0 to x30, sp and pc.
inline constexpr std::uint64_t kSampledRegisters = 0x1ffffffff;
inline constexpr std::uint8_t kWideNumbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
inline constexpr RegisterSet kWideRegisters = {&unwind::kAArch64, kWideNumbers};
inline constexpr RegisterSet kNarrowRegisters = {};

#else

// ax, bx, cx, dx, si, di, bp, sp, ip, and r8 to r15.
inline constexpr std::uint64_t kSampledRegisters = 0xff01ff;
inline constexpr std::uint8_t kWideNumbers[] = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                8, 9, 10, 11, 12, 13, 14, 15};
inline constexpr std::uint8_t kNarrowNumbers[] = {0, 3, 1, 2, 6, 7, 5, 4, 8};
inline constexpr RegisterSet kWideRegisters = {&unwind::kX86_64, kWideNumbers};
inline constexpr RegisterSet kNarrowRegisters = {&unwind::kI386, kNarrowNumbers};

#endif

}  // namespace sonde::record::kernel
