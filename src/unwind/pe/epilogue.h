#pragma once

#include <cstdint>

#include "unwind/pe/image.h"

namespace sonde::unwind::pe {

// What is left of an epilogue once it has freed the locals: it pops these registers and leaves.
struct Epilogue {
  static constexpr unsigned kMaxPops = 16;

  std::uint8_t popped[kMaxPops] = {};  // by their numbers in machine code
  unsigned pops = 0;
};

// Unwind codes describe only prologues. In return an epilogue has a fixed form, which this reads
// from the instruction at `offset` on. False if that is in none.
bool read_epilogue(const Image& image, std::uint32_t offset, Epilogue& epilogue);

}  // namespace sonde::unwind::pe
