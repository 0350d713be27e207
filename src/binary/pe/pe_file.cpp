#include "binary/pe/pe_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/COFF.h>
#include <llvm/Object/CVDebugRecord.h>

#include <array>

#include "base/error.h"
#include "binary/string_at.h"

namespace sonde::binary {
namespace {

namespace coff = llvm::COFF;
using llvm::object::COFFObjectFile;
using llvm::object::COFFSymbolRef;

Isa isa_of(std::uint16_t machine) {
  if (machine == coff::IMAGE_FILE_MACHINE_AMD64) return Isa::kAmd64;
  if (machine == coff::IMAGE_FILE_MACHINE_I386) return Isa::kI386;
  return machine == coff::IMAGE_FILE_MACHINE_ARM64 ? Isa::kAArch64 : Isa::kOther;
}

std::string_view or_empty(llvm::Expected<llvm::StringRef> text) {
  return llvm::expectedToOptional(std::move(text)).value_or("");
}

// The GNU linker keeps a symbol for each input section, and marks places with labels of its own.
bool may_name_code(const COFFSymbolRef& symbol, std::string_view name) {
  if (name.empty() || name.starts_with('.')) return false;
  return symbol.getComplexType() == coff::IMAGE_SYM_DTYPE_FUNCTION ||
         (symbol.isExternal() && !(name.starts_with("__") && name.ends_with("__")));
}

}  // namespace

std::string pe_build_id(const std::uint8_t* guid, std::uint32_t age) {
  // Its first three fields are little-endian numbers.
  constexpr std::array kOrder = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
  std::string id;
  for (const int index : kOrder) id += fmt::format("{:02x}", guid[index]);
  return id + fmt::format("{:02x}", age);
}

PeFile::PeFile(const std::string& path, std::string_view bytes) : bytes_(bytes) {
  // LLVM's reader follows the DOS header's pointer without a check.
  if (llvm::identify_magic(bytes) != llvm::file_magic::pecoff_executable) {
    throw Error("{} has no PE header: it is cut short, damaged, or a DOS program", path);
  }
  auto file = COFFObjectFile::create(llvm::MemoryBufferRef(bytes, ""));
  if (!file) {
    throw Error("{} is a damaged Windows program or library: {}", path,
                llvm::toString(file.takeError()));
  }
  file_ = std::move(*file);
  const auto* narrow = file_->getPE32Header();
  const auto* wide = file_->getPE32PlusHeader();
  if (!narrow && !wide) throw Error("{} is not an executable or a shared library", path);

  layout_.target = {
      .isa = isa_of(file_->getMachine()), .word_size = file_->getBytesInAddress(), .windows = true};
  layout_.image_base = file_->getImageBase();
  const std::uint32_t entry = wide ? wide->AddressOfEntryPoint : narrow->AddressOfEntryPoint;
  if (entry != 0) layout_.entry = layout_.image_base + entry;
  read_sections();
  read_identity();
}

PeFile::~PeFile() = default;

void PeFile::read_sections() {
  for (const llvm::object::SectionRef reference : file_->sections()) {
    const llvm::object::coff_section& header = *file_->getCOFFSection(reference);
    const AddressRange range = {layout_.image_base + header.VirtualAddress, header.VirtualSize};
    const bool executable = (header.Characteristics & coff::IMAGE_SCN_MEM_EXECUTE) != 0;
    const std::uint64_t start = std::min<std::uint64_t>(header.PointerToRawData, bytes_.size());
    const std::uint64_t size = std::min<std::uint64_t>(header.SizeOfRawData, range.size);
    if (range.size == 0 || range.end() < range.address) continue;
    layout_.cut_short |= size > bytes_.size() - start;
    layout_.sections.push_back({range, or_empty(reference.getName()), executable});
    layout_.segments.push_back({range, start, std::min(size, bytes_.size() - start), executable});
  }
  sort_by_address(layout_.sections);
  sort_by_address(layout_.segments);
}

void PeFile::read_identity() {
  using Record = llvm::codeview::PDB70DebugInfo;
  for (const llvm::object::debug_directory& entry : file_->debug_directories()) {
    const std::string_view bytes = bytes_from(entry.AddressOfRawData).substr(0, entry.SizeOfData);
    if (entry.Type != coff::IMAGE_DEBUG_TYPE_CODEVIEW || bytes.size() < sizeof(Record)) continue;
    const auto& record = *reinterpret_cast<const Record*>(bytes.data());
    if (record.CVSignature != llvm::OMF::Signature::PDB70) continue;
    layout_.build_id = pe_build_id(record.Signature, record.Age);
    pdb_path_ = string_at(bytes, sizeof record);
  }
}

std::string_view PeFile::bytes_from(std::uint64_t offset) const {
  const Segment* segment = range_at(layout_.segments, layout_.image_base + offset);
  const std::uint64_t within = segment ? layout_.image_base + offset - segment->address : 0;
  if (!segment || within >= segment->file_size) return {};
  return bytes_.substr(segment->file_offset + within, segment->file_size - within);
}

std::uint64_t PeFile::number_at(std::uint64_t offset, unsigned size) const {
  return layout_.target.read(bytes_from(offset), 0, size);
}

std::string_view PeFile::text_at(std::uint64_t offset) const {
  constexpr std::size_t kLongestName = std::size_t{64} * 1024;
  return string_at(bytes_from(offset).substr(0, kLongestName), 0);
}

std::string_view PeFile::section_named(std::string_view name) const {
  const auto found = std::ranges::find(layout_.sections, name, &Section::name);
  return found == layout_.sections.end() ? "" : bytes_from(found->address - layout_.image_base);
}

std::uint64_t PeFile::address_in(std::uint32_t section, std::uint32_t offset) const {
  if (section == 0 || section > file_->getNumberOfSections()) return 0;
  const auto header = llvm::expectedToOptional(file_->getSection(static_cast<int>(section)));
  return header && *header ? layout_.image_base + (*header)->VirtualAddress + offset : 0;
}

AddressRange PeFile::directory(unsigned index) const {
  const llvm::object::data_directory* entry = file_->getDataDirectory(index);
  if (!entry || entry->RelativeVirtualAddress == 0) return {};
  const std::uint32_t offset = entry->RelativeVirtualAddress;
  return {offset, bytes_from(offset).substr(0, entry->Size).size()};
}

std::string_view PeFile::undecorated(std::string_view symbol) const {
  return symbol.substr(layout_.target.isa == Isa::kI386 && symbol.starts_with('_') ? 1 : 0);
}

bool PeFile::has_symbols() const { return file_->getNumberOfSymbols() > 0; }

std::vector<Symbol> PeFile::code_symbols() const {
  std::vector<Symbol> symbols;
  std::uint32_t source = 0;
  for (std::uint32_t index = 0; index < file_->getNumberOfSymbols(); ++index) {
    const auto entry = llvm::expectedToOptional(file_->getSymbol(index));
    if (!entry) break;
    index += entry->getNumberOfAuxSymbols();
    source += entry->isFileRecord();
    const std::uint64_t address = address_in(entry->getSectionNumber(), entry->getValue());
    if (!layout_.is_code(address)) continue;
    const std::string_view name = or_empty(file_->getSymbolName(*entry));
    if (!may_name_code(*entry, name)) continue;
    const Binding binding = entry->isExternal() ? Binding::kGlobal : Binding::kLocal;
    Symbol symbol{{{address, 0}, undecorated(name), FunctionKind::kSymbol, binding}};
    symbol.untyped = entry->getComplexType() != coff::IMAGE_SYM_DTYPE_FUNCTION;
    if (binding == Binding::kLocal) symbol.source = source;
    symbols.push_back(symbol);
  }
  return symbols;
}

}  // namespace sonde::binary
