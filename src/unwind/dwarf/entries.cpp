#include "unwind/dwarf/entries.h"

namespace sonde::unwind::dwarf {
namespace {

struct Entry {
  Cursor body;
  bool is_cie = false;
  std::uint64_t cie_offset = 0;
};

Entry open_entry(const FrameSection& section, std::uint64_t offset) {
  Entry entry{Cursor(section, offset, section.word_size)};
  Cursor& body = entry.body;
  std::uint64_t length = body.read<std::uint32_t>();
  const bool is_long = length == UINT32_MAX;
  if (is_long) length = body.read<std::uint64_t>();
  body.limit(length);

  const std::uint64_t id_offset = body.offset();
  if (section.is_debug_frame) {
    entry.cie_offset = is_long ? body.read<std::uint64_t>() : body.read<std::uint32_t>();
    entry.is_cie = entry.cie_offset == (is_long ? UINT64_MAX : UINT32_MAX);
  } else {
    entry.cie_offset = id_offset - body.read<std::uint32_t>();
    entry.is_cie = entry.cie_offset == id_offset;
  }
  return entry;
}

Fde::Program rest_of(const Cursor& body) { return {body.offset(), body.end() - body.offset()}; }

bool read_augmentation(Cursor letters, Cursor data, Fde& fde) {
  while (true) {
    switch (letters.byte()) {
      case 'R':
        fde.pointer_encoding = data.byte();
        break;
      case 'S':
        fde.is_signal_frame = true;
        break;
      case 'L':
        data.skip(1);
        break;
      case 'P':
        data.pointer(data.byte() & kPointerFormatBits);
        break;
      case 'B':  // signed with AArch64's second key
      case 'G':  // has a tagged stack frame
        break;
      // The end, or a letter whose data has an unknown size.
      default:
        return data.ok();
    }
  }
}

bool read_cie(const FrameSection& section, std::uint64_t offset, Fde& fde, bool& is_augmented) {
  Entry entry = open_entry(section, offset);
  Cursor& body = entry.body;
  const std::uint8_t version = body.byte();
  if (!entry.is_cie || (version != 1 && version != 3 && version != 4)) return false;

  Cursor letters = body;
  const std::uint8_t first_letter = letters.byte();
  is_augmented = first_letter == 'z';
  if (first_letter != 0 && !is_augmented) return false;
  while (body.byte() != 0) continue;
  if (version == 4) body.skip(2);  // the sizes of an address and of a segment

  fde.code_alignment = body.uleb();
  fde.data_alignment = body.sleb();
  fde.return_column = version == 1 ? body.byte() : body.uleb();
  if (is_augmented) {
    const std::uint64_t size = body.uleb();
    if (!read_augmentation(letters, body, fde)) return false;
    body.skip(size);
  }
  fde.initial = rest_of(body);
  return body.ok();
}

}  // namespace

bool read_fde(const FrameSection& section, std::size_t offset, Fde& fde) {
  Entry entry = open_entry(section, offset);
  Cursor& body = entry.body;
  fde = Fde();
  bool is_augmented = false;
  if (!body.ok() || entry.is_cie || !read_cie(section, entry.cie_offset, fde, is_augmented)) {
    return false;
  }
  fde.start = body.pointer(fde.pointer_encoding);
  fde.size = body.pointer(fde.pointer_encoding & kPointerFormatBits);
  if (is_augmented) body.skip(body.uleb());
  fde.own = rest_of(body);
  return body.ok();
}

bool skip_entry(const FrameSection& section, std::size_t& offset) {
  const Entry entry = open_entry(section, offset);
  offset = entry.body.end();
  return entry.body.ok() && offset < section.size;
}

bool search_fde(const FrameSection& segment, std::uint64_t header_address, std::uint64_t pc,
                Fde& fde) {
  // The only table that linkers write: pairs of 32-bit offsets from the header, sorted by code.
  constexpr std::uint8_t kTableEncoding = 0x3b;
  struct Pair {
    std::int32_t code;
    std::int32_t fde;
  };

  const std::uint64_t header_offset = header_address - segment.address;
  Cursor header(segment, header_offset, segment.word_size);
  const std::uint8_t version = header.byte();
  const std::uint8_t section_encoding = header.byte();
  const std::uint8_t count_encoding = header.byte();
  if (version != 1 || header.byte() != kTableEncoding) return false;
  header.pointer(section_encoding);
  const std::uint64_t count = header.pointer(count_encoding);
  if (count == 0 || count > (header.end() - header.offset()) / sizeof(Pair)) return false;

  const auto pair_at = [table = segment.data + header.offset()](std::size_t index) {
    Pair pair;
    __builtin_memcpy(&pair, table + index * sizeof pair, sizeof pair);
    return pair;
  };
  const auto wanted = static_cast<std::int64_t>(pc - header_address);
  std::size_t first = 0;
  for (std::size_t left = count; left > 1; left -= left / 2) {
    if (pair_at(first + left / 2).code <= wanted) first += left / 2;
  }
  return read_fde(segment, header_offset + pair_at(first).fde, fde) && fde.covers(pc);
}

}  // namespace sonde::unwind::dwarf
