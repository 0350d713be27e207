#include "unwind/dwarf/cursor.h"

namespace sonde::unwind::dwarf {
namespace {

enum Format : std::uint8_t {
  kWord = 0x0,
  kUleb = 0x1,
  kU16 = 0x2,
  kU32 = 0x3,
  kU64 = 0x4,
  kSleb = 0x9,
  kS16 = 0xa,
  kS32 = 0xb,
  kS64 = 0xc,
};
constexpr std::uint8_t kBaseBits = 0x70;
constexpr std::uint8_t kRelativeToItself = 0x10;

}  // namespace

std::uint64_t Cursor::pointer(std::uint8_t encoding) {
  const std::uint8_t base = encoding & kBaseBits;
  if (base != kAbsolutePointer && base != kRelativeToItself) fail();
  std::uint64_t value = base == kRelativeToItself ? section_.address + at_ : 0;
  switch (encoding & kPointerFormatBits) {
    case kWord:
      value += word();
      break;
    case kUleb:
      value += uleb();
      break;
    case kU16:
      value += read<std::uint16_t>();
      break;
    case kU32:
      value += read<std::uint32_t>();
      break;
    case kSleb:
      value += sleb();
      break;
    case kS16:
      value += read<std::int16_t>();
      break;
    case kS32:
      value += read<std::int32_t>();
      break;
    case kU64:
    case kS64:
      value += read<std::uint64_t>();
      break;
    default:
      fail();
  }
  return word_size_ == 4 ? static_cast<std::uint32_t>(value) : value;
}

}  // namespace sonde::unwind::dwarf
