#include "collector/wine/narrow/eh_frame.h"

#include <cstddef>

#include "unwind/dwarf/entries.h"

namespace sonde::collector::wine {
namespace {

using unwind::dwarf::FrameSection;

struct FileHeader {
  std::uint32_t signature;
  std::uint16_t machine;
  std::uint16_t section_count;
  std::uint32_t unused[3];
  std::uint16_t optional_header_size;
  std::uint16_t flags;
};

struct SectionHeader {
  char name[8];
  std::uint32_t size;
  std::uint32_t offset;
  std::uint32_t unused[6];
};

// An entry of .eh_frame, as far as a search needs it.
struct EntryStart {
  std::uint32_t length;
  std::uint32_t common_entry;  // 0 in one of those
  std::uint32_t distance;      // of its code, from this field
  std::uint32_t size;
};

// The name is too long for its field, so the section is known by the common entry at its start.
bool find_eh_frame(const unwind::Code& module, Reader& reader, FrameSection& found) {
  constexpr std::uint32_t kVersionAndAugmentation = 1 | 'z' << 8;
  std::uint64_t at = module.start + reader.word_at(module.start + unwind::pe::kHeaderOffsetField);
  FileHeader file{};
  if (!reader.read(at, file)) return false;
  at += sizeof file + file.optional_header_size;
  SectionHeader section{};
  for (unsigned index = 0; index < file.section_count && reader.read(at, section);
       ++index, at += sizeof section) {
    const std::uint64_t start = module.start + section.offset;
    EntryStart first{};
    if (std::uint64_t{section.offset} + section.size > module.size || !reader.read(start, first) ||
        first.common_entry != 0 || (first.distance & UINT16_MAX) != kVersionAndAugmentation) {
      continue;
    }
    found = {{reinterpret_cast<const std::uint8_t*>(start), section.size, start}, sizeof(void*)};
    return true;
  }
  return false;
}

}  // namespace

// There is no table to search. But the walker caches what this finds.
bool find_row_in_eh_frame(const unwind::Code& module, std::uint64_t pc, Reader& reader,
                          unwind::dwarf::Row& row) {
  FrameSection section;
  if (!find_eh_frame(module, reader, section)) return false;
  EntryStart entry{};
  for (std::uint64_t at = 0; at + sizeof entry <= section.size;
       at += sizeof entry.length + std::uint64_t{entry.length}) {
    __builtin_memcpy(&entry, section.data + at, sizeof entry);
    const std::uint32_t start =
        section.address + at + offsetof(EntryStart, distance) + entry.distance;
    unwind::dwarf::Fde fde;
    if (entry.common_entry != 0 && pc - start < entry.size && read_fde(section, at, fde) &&
        fde.covers(pc)) {
      return compute_row(section, fde, pc, row);
    }
  }
  return false;
}

}  // namespace sonde::collector::wine
