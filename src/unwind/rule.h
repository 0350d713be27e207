#pragma once

#include <cstdint>

namespace sonde::unwind {

// How to reach the caller from one instruction, for the frames that need only the stack and frame
// pointers. The CFA is the caller's stack pointer; the return address is the word below it.
class Rule {
 public:
  enum Kind : std::uint8_t {
    kFromStackPointer,  // CFA = sp + offset
    kFromFramePointer,  // CFA = fp + offset
    kRealigned,         // CFA = *(fp - offset), and the caller's fp is *fp
    kRoot,              // there is no caller
    kNoData,            // try the frame pointer
    kComplex,           // interpret the unwind data each time
  };
  static constexpr std::int32_t kMaxOffset = (1 << 24) - 1;
  static constexpr std::int32_t kMaxSlot = (1 << 5) - 1;

  constexpr explicit Rule(Kind kind, std::uint32_t offset = 0, std::uint32_t slot = 0)
      : bits_(std::uint32_t{kind} << 29 | slot << 24 | offset) {}
  static constexpr Rule from_bits(std::uint32_t bits) { return Rule(Kind{}, bits); }

  constexpr std::uint32_t bits() const { return bits_; }
  constexpr Kind kind() const { return static_cast<Kind>(bits_ >> 29); }
  constexpr std::uint32_t offset() const { return bits_ & kMaxOffset; }
  // The caller's frame pointer is saved this many words below the CFA; 0 if it is unchanged.
  constexpr std::uint32_t frame_pointer_slot() const { return bits_ >> 24 & kMaxSlot; }

 private:
  std::uint32_t bits_;
};

// Compilers leave "saved at this address" standing through an epilogue that has restored the
// register. A slot just below the stack pointer shows that, and may be overwritten or not copied.
constexpr bool was_popped(std::uint64_t slot, std::uint64_t stack_pointer) {
  constexpr std::uint64_t kLargestEpilogue = 128;
  return stack_pointer - slot - 1 < kLargestEpilogue;
}

}  // namespace sonde::unwind
