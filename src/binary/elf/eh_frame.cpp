#include "binary/elf/eh_frame.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>

#include <unordered_map>

namespace sonde::binary {
namespace {

namespace dwarf = llvm::dwarf;

constexpr std::uint8_t kFormatBits = 0x0f;
constexpr std::uint64_t kLengthSize = 4;

// How the entries that share this CIE store their addresses. `at` is just after its id.
std::uint8_t read_address_encoding(const llvm::DWARFDataExtractor& data, std::uint64_t at) {
  const std::uint8_t version = data.getU8(&at);
  const llvm::StringRef augmentation = data.getCStrRef(&at);
  if (!augmentation.starts_with("z")) return dwarf::DW_EH_PE_absptr;
  data.getULEB128(&at);                                   // code alignment
  data.getSLEB128(&at);                                   // data alignment
  version == 1 ? data.getU8(&at) : data.getULEB128(&at);  // return register
  data.getULEB128(&at);                                   // size of what follows
  for (const char field : augmentation) {
    if (field == 'R') return data.getU8(&at);
    if (field == 'L') data.getU8(&at);
    if (field == 'P') data.getEncodedPointer(&at, data.getU8(&at) & kFormatBits, 0);
  }
  return dwarf::DW_EH_PE_absptr;
}

}  // namespace

std::vector<AddressRange> read_eh_frame_ranges(const ElfFile& file) {
  const ElfSection* section = file.section(".eh_frame");
  if (!section) return {};
  const Target& target = file.target();
  const llvm::DWARFDataExtractor data(section->bytes, !target.big_endian, target.word_size);
  std::unordered_map<std::uint64_t, std::uint8_t> encodings;
  std::vector<AddressRange> ranges;
  for (std::uint64_t entry = 0; entry < data.size();) {
    std::uint64_t at = entry;
    const std::uint64_t length = data.getU32(&at);
    if (length == 0) break;
    const std::uint64_t back_to_cie = data.getU32(&at);
    if (back_to_cie == 0) {
      encodings[entry] = read_address_encoding(data, at);
    } else if (const auto cie = encodings.find(entry + kLengthSize - back_to_cie);
               cie != encodings.end()) {
      const auto start = data.getEncodedPointer(&at, cie->second, section->address + at);
      const auto size = data.getEncodedPointer(&at, cie->second & kFormatBits, 0);
      if (start && size) ranges.push_back({target.wrap(*start), *size});
    }
    entry += kLengthSize + length;
  }
  return ranges;
}

}  // namespace sonde::binary
