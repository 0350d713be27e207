#pragma once

#include <cstdint>
#include <string>

#include "perf/host.h"

namespace sonde::perf::wine {

// A thread's environment block in a running process, as it was when it was read. Its layout is that
// of Windows itself, and so is the same in every Wine.
class Teb {
 public:
  Teb(Host& host, std::uint32_t tid, unsigned word_size, std::uint64_t address);

  // False if there is none at that address. All its fields are then zero.
  explicit operator bool() const { return !bytes_.empty(); }
  std::uint64_t word_at(std::uint32_t offset) const;
  // The part of the Windows stack that is in use, or has been.
  binary::AddressRange stack() const {
    const std::uint64_t start = word_at(2 * word_size_);
    return {start, word_at(word_size_) - start};
  }

  // In the WoW64 mode, a 32-bit one follows the 64-bit one at this distance.
  static constexpr std::uint64_t kNarrowDistance = 0x2000;

 private:
  unsigned word_size_;
  std::string bytes_;
};

// The address of the one whose Windows stack holds `stack_pointer`, or 0. The register that points
// to it is in no sample.
std::uint64_t find_teb(Host& host, const SampledThread& thread, unsigned word_size,
                       std::uint64_t stack_pointer);

}  // namespace sonde::perf::wine
