#include "unwind/pe/image.h"

#include <climits>

namespace sonde::unwind::pe {
namespace {

// The start of the NT header.
struct Header {
  static constexpr std::uint32_t kSignature = 0x4550;
  static constexpr std::uint16_t kAmd64 = 0x8664;
  static constexpr std::uint64_t kFunctionTableField = 0xa0;

  std::uint32_t signature = 0;
  std::uint16_t machine = 0;
};

}  // namespace

bool read_bytes(const Memory& memory, std::uint64_t address, void* bytes, std::size_t size) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t within = (address + i) % sizeof word;
    if ((i == 0 || within == 0) && !memory.read(address + i - within, word)) return false;
    static_cast<std::uint8_t*>(bytes)[i] = word >> within * CHAR_BIT;
  }
  return true;
}

bool MappedImage::find_function_table(Directory& table) const {
  std::uint32_t start = 0;
  Header header;
  return read(kHeaderOffsetField, start) && read(start, header) &&
         header.signature == Header::kSignature && header.machine == Header::kAmd64 &&
         read(start + Header::kFunctionTableField, table);
}

MappedImage::Search MappedImage::find_function(std::uint32_t offset, FunctionEntry& entry) const {
  Directory table;
  if (table_ == 0 && !find_function_table(table)) return Search::kDamaged;
  std::uint32_t low = 0;
  std::uint32_t high = table_ != 0 ? table_count_ : table.size / sizeof entry;
  while (low < high) {
    const std::uint32_t middle = (low + high) / 2;
    const std::uint64_t place = std::uint64_t{middle} * sizeof entry;
    if (table_ != 0 ? !read_value(memory_, table_ + place, entry)
                    : !read(table.offset + place, entry))
      return Search::kDamaged;
    if (offset < entry.begin) {
      high = middle;
    } else if (offset >= entry.end) {
      low = middle + 1;
    } else {
      return Search::kFound;
    }
  }
  return Search::kNoEntry;
}

}  // namespace sonde::unwind::pe
