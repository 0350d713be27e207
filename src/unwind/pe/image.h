#pragma once

#include <cstddef>
#include <cstdint>

#include "unwind/registers.h"

namespace sonde::unwind::pe {

// Where a PE file says how far its NT header lies from its start.
inline constexpr std::uint32_t kHeaderOffsetField = 0x3c;

// Copies bytes from a little-endian target with 64-bit words. It reads only aligned words, so it
// touches no page that the bytes are not on.
bool read_bytes(const Memory& memory, std::uint64_t address, void* bytes, std::size_t size);

template <typename Value>
bool read_value(const Memory& memory, std::uint64_t address, Value& value) {
  return read_bytes(memory, address, &value, sizeof value);
}

// An entry of .pdata. Like all offsets in this folder, these count from the image's base.
struct FunctionEntry {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t unwind_info = 0;
};

// An x86-64 PE file as it lies in memory. Nothing in it is trusted.
class MappedImage {
 public:
  enum class Search : std::uint8_t { kFound, kNoEntry, kDamaged };

  MappedImage(const Memory& memory, std::uint64_t base, std::uint32_t size)
      : memory_(memory), base_(base), size_(size) {}
  // Generated code has no headers, only a table of entries at any address.
  MappedImage(const Memory& memory, std::uint64_t base, std::uint64_t table, std::uint32_t count)
      : memory_(memory), base_(base), size_(UINT32_MAX), table_(table), table_count_(count) {}

  template <typename Value>
  bool read(std::uint64_t offset, Value& value) const {
    return offset + sizeof value <= size_ && read_value(memory_, base_ + offset, value);
  }

  const Memory& memory() const { return memory_; }
  std::uint64_t base() const { return base_; }
  Search find_function(std::uint32_t offset, FunctionEntry& entry) const;

 private:
  struct Directory {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  bool find_function_table(Directory& table) const;

  Memory memory_;
  std::uint64_t base_;
  std::uint32_t size_;
  std::uint64_t table_ = 0;
  std::uint32_t table_count_ = 0;
};

}  // namespace sonde::unwind::pe
