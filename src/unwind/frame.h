#pragma once

#include <cstdint>

namespace sonde::unwind {

// Module numbers run from 1 to this, less one.
inline constexpr std::uint32_t kModuleLimit = 1 << 14;

// One frame of a stack in one word. It names code by module and offset, not by address, so it keeps
// its meaning when a library is unloaded and another takes its place.
class Frame {
 public:
  Frame() = default;
  constexpr explicit Frame(std::uint64_t bits) : bits_(bits) {}

  static constexpr Frame in_module(std::uint32_t module, std::uint32_t offset) {
    return Frame(std::uint64_t{module} << 32 | offset);
  }
  static constexpr Frame outside_modules(std::uint64_t address) {
    return Frame(address | kOutside);
  }
  // The root of a walk that ended early, and the middle of one that was too deep.
  static constexpr Frame cut() { return Frame(0); }
  static constexpr Frame omitted() { return Frame(1); }

  constexpr std::uint64_t bits() const { return bits_; }
  constexpr bool is_outside_modules() const { return (bits_ & kOutside) != 0; }
  constexpr std::uint64_t address() const { return bits_ & ~kOutside; }
  constexpr std::uint32_t module() const { return bits_ >> 32; }
  constexpr std::uint32_t offset() const { return static_cast<std::uint32_t>(bits_); }
  constexpr bool operator==(const Frame&) const = default;

 private:
  static constexpr std::uint64_t kOutside = std::uint64_t{1} << 63;
  std::uint64_t bits_;
};

// A module where it is loaded now. Equal numbers must mean equal code for as long as a RuleCache
// lives.
struct Code {
  std::uint64_t start = 0;
  std::uint32_t size = 0;
  std::uint32_t module = 0;
  bool is_permanent = false;  // no other code will ever be at these addresses

  bool has(std::uint64_t address, Frame frame) const {
    const std::uint64_t offset = address - start;
    return offset < size && frame == Frame::in_module(module, static_cast<std::uint32_t>(offset));
  }
};

}  // namespace sonde::unwind
