#pragma once

// Reads the registers that Wine has saved for a call from one stack to another.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "perf/wine/call_paths.h"
#include "unwind/pe/wine_frames.h"

namespace sonde::perf::wine {

// No block of saved registers is larger.
inline constexpr std::size_t kBlockSize = 0xd0;

// A copy of memory, from `start` up.
struct Excerpt {
  const unwind::Isa& isa;
  std::uint64_t start = 0;
  std::string_view bytes;

  // These give nothing, or zero, outside the copy.
  std::string_view from(std::uint64_t address) const;
  std::uint64_t word_at(std::uint64_t address) const;
};

const unwind::pe::SyscallFrame& frame_layout(const unwind::Isa& isa);

// These give none if the block is too short, or has no sound stack pointer.
std::optional<Call> parse_syscall_frame(const unwind::Isa& isa, std::string_view block);
std::optional<Call> parse_narrow_context(std::string_view block);

}  // namespace sonde::perf::wine
