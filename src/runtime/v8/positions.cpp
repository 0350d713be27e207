#include "runtime/v8/positions.h"

#include <algorithm>

namespace sonde::runtime::v8 {
namespace {

// Numbers of seven bits a byte, the lowest first.
class Numbers {
 public:
  Numbers(Reader& reader, AddressRange table) : reader_(reader), rest_(table) {}

  bool next(std::uint64_t& number) {
    number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      if (next_ == size_ && !refill()) return false;
      const std::uint8_t byte = bytes_[next_++];
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

 private:
  bool refill() {
    next_ = 0;
    size_ = std::min<std::uint64_t>(rest_.end - rest_.start, sizeof bytes_);
    if (size_ == 0 || !reader_.copy(bytes_, rest_.start, size_)) return false;
    rest_.start += size_;
    return true;
  }

  Reader& reader_;
  AddressRange rest_;
  std::size_t next_ = 0;
  std::size_t size_ = 0;
  std::uint8_t bytes_[64];
};

}  // namespace

SourcePosition find_position(const Layout& layout, Reader& reader, AddressRange table,
                             std::uint32_t offset) {
  Numbers numbers(reader, table);
  SourcePosition position;
  // The step in the source has its sign in the lowest bit.
  std::uint64_t code_step = 0;
  std::uint64_t source_step = 0;
  for (std::uint64_t past_entry = 0; numbers.next(code_step) && numbers.next(source_step);) {
    past_entry += code_step >> layout.position_flag_bits;
    if (past_entry > std::uint64_t{offset} + 1) break;
    position.bits += source_step >> 1 ^ -(source_step & 1);
  }
  return position;
}

std::optional<std::uint32_t> find_bytecode_offset(const Layout& layout, Reader& reader,
                                                  AddressRange table, std::uint64_t bytecodes,
                                                  std::uint32_t code_offset) {
  // The first bytecodes widen the operands of the next, to two bytes or to four.
  constexpr std::uint8_t kPrefixes = 4;
  Numbers lengths(reader, table);
  std::uint64_t end = 0;
  if (!lengths.next(end) || code_offset < end) return std::nullopt;
  std::uint32_t offset = 0;
  for (std::uint64_t length = 0; lengths.next(length);) {
    end += length;
    if (code_offset < end) return offset;
    const auto first = reader.read<std::uint8_t>(bytecodes + offset);
    const unsigned scale = first < kPrefixes ? 1 + first % 2 : 0;
    offset += scale != 0;
    const unsigned size =
        layout.bytecode_sizes[scale][reader.read<std::uint8_t>(bytecodes + offset)];
    if (size == 0) break;
    offset += size;
  }
  return std::nullopt;
}

}  // namespace sonde::runtime::v8
