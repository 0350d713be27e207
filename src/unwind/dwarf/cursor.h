#pragma once

#include <cstddef>
#include <cstdint>

namespace sonde::unwind::dwarf {

// Bytes of a module, and the address that the target knows them by.
struct Section {
  const std::uint8_t* data = nullptr;
  std::size_t size = 0;
  std::uint64_t address = 0;
};

// The DW_EH_PE values that tell how a pointer is stored.
inline constexpr std::uint8_t kAbsolutePointer = 0x00;
inline constexpr std::uint8_t kPointerFormatBits = 0x0f;

// Reads little-endian values. Past its end it reads zeros and stays failed, so that callers need
// check only once.
class Cursor {
 public:
  Cursor(const Section& section, std::uint64_t offset, std::uint8_t word_size)
      : section_(section), end_(section.size), word_size_(word_size) {
    skip(offset);
  }

  bool ok() const { return ok_; }
  bool at_end() const { return at_ == end_; }
  std::size_t offset() const { return at_; }
  std::size_t end() const { return end_; }

  void fail() {
    ok_ = false;
    at_ = end_;
  }
  void skip(std::uint64_t count) {
    if (count > end_ - at_) return fail();
    at_ += count;
  }
  // Ends the cursor `count` bytes from here.
  void limit(std::uint64_t count) {
    if (count > end_ - at_) return fail();
    end_ = at_ + count;
  }

  template <typename Value>
  Value read() {
    Value value = 0;
    const std::size_t start = at_;
    skip(sizeof value);
    if (ok_) __builtin_memcpy(&value, section_.data + start, sizeof value);
    return value;
  }
  std::uint8_t byte() { return read<std::uint8_t>(); }
  std::uint64_t word() { return word_size_ == 4 ? read<std::uint32_t>() : read<std::uint64_t>(); }
  std::uint64_t uleb() { return leb(false); }
  std::int64_t sleb() { return static_cast<std::int64_t>(leb(true)); }
  std::uint64_t pointer(std::uint8_t encoding);

 private:
  std::uint64_t leb(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint8_t part = byte();
      value |= std::uint64_t{part & 0x7fU} << shift;
      if (part & 0x80) continue;
      if (is_signed && (part & 0x40) && shift + 7 < 64) value |= ~std::uint64_t{0} << (shift + 7);
      return value;
    }
    fail();
    return 0;
  }

  Section section_;
  std::size_t at_ = 0;
  std::size_t end_;
  std::uint8_t word_size_;
  bool ok_ = true;
};

}  // namespace sonde::unwind::dwarf
