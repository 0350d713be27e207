#pragma once

#include "unwind/registers.h"

namespace sonde::unwind {

// Also x32, whose calls and pushes are as wide.
inline constexpr Isa kX86_64 = {
    .word_size = 8, .stack_pointer = 7, .frame_pointer = 6, .program_counter = 16};
inline constexpr Isa kI386 = {
    .word_size = 4, .stack_pointer = 4, .frame_pointer = 5, .program_counter = 8};

}  // namespace sonde::unwind
