#pragma once

// What a binary says about its stack frames, for walking stacks from outside the process.

#include <cstdint>
#include <string_view>

namespace sonde::binary {

// The addresses are 0 for what the file lacks.
struct EhFrame {
  std::uint64_t address = 0;
  std::string_view bytes;
  std::uint64_t header_address = 0;  // of .eh_frame_hdr
};

// The frame of a Go function at one instruction.
struct GoFrame {
  std::string_view function;
  std::uint32_t size = 0;       // from the stack pointer to the return address
  bool is_outermost = false;    // of a goroutine, a thread or a signal handler
  bool switches_stack = false;  // so `size` may not hold
};

}  // namespace sonde::binary
