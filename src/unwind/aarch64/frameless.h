#pragma once

// AArch64 code without unwind data: the linker's stubs, the return from a signal handler, and what
// assemblers and run-time compilers make. Its instructions tell where the caller is.

#include <cstdint>

#include "unwind/dwarf/row.h"

namespace sonde::unwind::aarch64 {

// The first instruction of the code that a signal handler returns to: mov x8, #SYS_rt_sigreturn
inline constexpr std::uint32_t kSignalReturn = 0xd2801168;

// bl, blr, or one of blr's authenticating forms.
constexpr bool is_call(std::uint32_t instruction) {
  return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfefff000) == 0xd63f0000;
}

enum class Guess : std::uint8_t {
  kFrameRecord,  // there is no row; the frame pointer is the best bet
  kLeaf,         // the row is right but for the stack pointer, which it may leave too low
  kExact,
};

// Unless the frame is interrupted, `pc` is the last byte of a call.
Guess guess_row(const Memory& memory, std::uint64_t pc, bool is_interrupted, dwarf::Row& row);

}  // namespace sonde::unwind::aarch64
