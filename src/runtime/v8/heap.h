#pragma once

// V8's objects. A word with its lowest bit set points to one; any other holds a small integer.

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/reader.h"
#include "runtime/v8/vm.h"

namespace sonde::runtime::v8 {

constexpr bool is_object(std::uint64_t word) {
  constexpr std::uint64_t kTagAndHighBits = 0xffff'8000'0000'0005;  // a weak pointer has bit 1 too
  return (word & kTagAndHighBits) == 1;
}
constexpr bool is_small_integer(std::uint64_t word) { return word << 32 == 0; }
constexpr std::int32_t to_integer(std::uint64_t word) {
  return static_cast<std::int32_t>(word >> 32);
}

struct Object {
  std::uint64_t address = 0;  // 0 if there is none
  std::uint16_t type = 0;

  explicit operator bool() const { return address != 0; }
};

// Characters that lie together.
struct Characters {
  std::uint64_t address = 0;
  std::uint32_t count = 0;
  unsigned width = 1;  // in bytes
};

// Reads objects for the length of one walk. The garbage collector may be at work, so it trusts no
// pointer.
class Heap {
 public:
  Heap(Vm& vm, Memory& memory) : vm_(vm), reader_(memory) {}

  const Layout& layout() const { return vm_.layout; }
  const Offsets& offsets() const { return vm_.layout.offsets; }
  const Types& types() const { return vm_.layout.types; }
  Reader& reader() { return reader_; }

  // Where the object is now, without its type. 0 if the word points to none.
  std::uint64_t locate(std::uint64_t word);
  Object object(std::uint64_t word);
  Object object(std::uint64_t word, std::uint16_t type);

  // These give 0 or none for a missing object, so that they can be chained.
  std::uint64_t field(Object holder, std::uint64_t offset) {
    return holder ? reader_.read(holder.address + offset) : 0;
  }
  std::uint32_t length(Object array) { return to_integer(field(array, kWord)); }
  std::uint64_t element(Object array, std::uint32_t index) {
    return index < length(array) ? field(array, (2 + std::uint64_t{index}) * kWord) : 0;
  }
  AddressRange bytes_of(Object byte_array);

  Object string(std::uint64_t word);
  std::uint32_t string_length(Object string);
  // From `index` to the end of the piece that holds it. Empty if they cannot be found.
  Characters characters_at(Object string, std::uint32_t index);
  // As UTF-8, cut short if `buffer` is full. Empty if the word points to no string.
  std::string_view read_string(std::uint64_t word, std::span<char> buffer);

 private:
  Vm& vm_;
  Reader reader_;
};

}  // namespace sonde::runtime::v8
