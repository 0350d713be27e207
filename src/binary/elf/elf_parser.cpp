// Reads the four kinds of ELF file with LLVM.

#include <llvm/Object/ELF.h>

#include "base/error.h"
#include "binary/elf/elf_file.h"
#include "binary/string_at.h"

namespace sonde::binary {
namespace {

namespace elf = llvm::ELF;

template <typename Value>
Value or_empty(llvm::Expected<Value> expected) {
  return llvm::expectedToOptional(std::move(expected)).value_or(Value());
}

// `name@VERSION` is an old version and `name@@VERSION` the default one.
void cut_version(ElfSymbol& symbol) {
  const std::size_t at = symbol.name.find('@');
  if (at == std::string_view::npos) return;
  symbol.outdated = !symbol.name.substr(at).starts_with("@@");
  symbol.name = symbol.name.substr(0, at);
}

template <typename Kind>
class TypedElfFile : public ElfFile {
 public:
  TypedElfFile(const llvm::object::ELFFile<Kind>& file, std::string_view bytes)
      : file_(file), bytes_(bytes), headers_(or_empty(file_.sections())) {
    const auto& header = file_.getHeader();
    file_type_ = header.e_type;
    machine_ = header.e_machine;
    layout_.target.big_endian = !file_.isLE();
    layout_.target.word_size = sizeof(typename Kind::uint);
    layout_.position_independent = header.e_type == elf::ET_DYN;
    layout_.entry = header.e_entry;
    layout_.cut_short = header.e_shnum * std::uint64_t{header.e_shentsize} >
                        slice(header.e_shoff, bytes.size()).size();
    choose_isa(header.e_flags);
    read_sections();
    read_segments();
    finish_layout();
  }

  std::vector<ElfSymbol> symbols(std::uint32_t table) const override {
    const auto* header = header_of_type(table);
    if (!header || header->sh_link >= sections_.size()) return {};
    const std::string_view names = sections_[header->sh_link].bytes;
    const auto* versions = table == elf::SHT_DYNSYM ? header_of_type(elf::SHT_GNU_versym) : nullptr;
    const std::string_view version_bytes =
        versions ? slice(versions->sh_offset, versions->sh_size) : "";

    const auto entries = or_empty(file_.symbols(header));
    std::vector<ElfSymbol> symbols;
    symbols.reserve(entries.size());
    for (const auto& entry : entries) {
      const std::uint64_t version = target().read(version_bytes, 2 * symbols.size(), 2);
      symbols.push_back({{entry.st_value, entry.st_size},
                         string_at(names, entry.st_name),
                         entry.getType(),
                         entry.getBinding(),
                         entry.st_other,
                         entry.isDefined(),
                         (version & elf::VERSYM_HIDDEN) != 0});
      cut_version(symbols.back());
    }
    return symbols;
  }

  std::vector<ElfRelocation> relocations(std::string_view name_end) const override {
    std::vector<ElfRelocation> all;
    const auto add = [&](const auto& entry, std::optional<std::int64_t> addend) {
      const bool swapped = file_.isMips64EL();
      all.push_back({entry.r_offset, entry.getType(swapped), entry.getSymbol(swapped), addend});
    };
    for (std::size_t i = 0; i < headers_.size(); ++i) {
      const auto& header = headers_[i];
      if (!(header.sh_flags & elf::SHF_ALLOC) || !sections_[i].name.ends_with(name_end)) continue;
      if (header.sh_type == elf::SHT_REL) {
        const auto entries = or_empty(file_.rels(header));
        for (const auto& entry : entries) add(entry, std::nullopt);
      } else if (header.sh_type == elf::SHT_RELA) {
        const auto entries = or_empty(file_.relas(header));
        for (const auto& entry : entries) add(entry, entry.r_addend);
      }
    }
    return all;
  }

  std::optional<std::uint64_t> dynamic_value(std::int64_t tag) const override {
    const auto* header = header_of_type(elf::SHT_DYNAMIC);
    if (!header) return std::nullopt;
    using Entry = typename Kind::Dyn;
    const auto entries = or_empty(file_.template getSectionContentsAsArray<Entry>(*header));
    for (const Entry& entry : entries) {
      if (entry.getTag() == tag) return entry.getVal();
    }
    return std::nullopt;
  }

 private:
  std::string_view slice(std::uint64_t offset, std::uint64_t size) const {
    return offset < bytes_.size() ? bytes_.substr(offset, size) : std::string_view();
  }

  const typename Kind::Shdr* header_of_type(std::uint32_t type) const {
    for (const auto& header : headers_) {
      if (header.sh_type == type) return &header;
    }
    return nullptr;
  }

  void read_sections() {
    const std::string_view names = or_empty(file_.getSectionStringTable(headers_));
    for (const auto& header : headers_) {
      const Section section{{header.sh_addr, header.sh_size},
                            string_at(names, header.sh_name),
                            (header.sh_flags & elf::SHF_EXECINSTR) != 0};
      const bool held = header.sh_type != elf::SHT_NOBITS;
      const std::string_view bytes = held ? slice(header.sh_offset, header.sh_size) : "";
      sections_.push_back({section, header.sh_type, header.sh_flags, bytes});
      if (header.sh_type == elf::SHT_NOTE) read_build_id(bytes, header.sh_addralign);
    }
  }

  void read_segments() {
    AddressRange eh_frame_header;
    const bool aligned = file_.getHeader().e_phoff % alignof(typename Kind::Phdr) == 0;
    const auto headers = aligned ? or_empty(file_.program_headers()) : typename Kind::PhdrRange();
    for (const auto& header : headers) {
      const AddressRange range{header.p_vaddr, header.p_memsz};
      const std::string_view held = slice(header.p_offset, header.p_filesz);
      if (header.p_type == elf::PT_GNU_EH_FRAME) eh_frame_header = range;
      if (header.p_type == elf::PT_NOTE && layout_.build_id.empty()) {
        read_build_id(held, header.p_align);
      }
      if (header.p_type == elf::PT_LOAD) {
        layout_.cut_short |= held.size() < header.p_filesz;
        layout_.segments.push_back({range, std::min<std::uint64_t>(header.p_offset, bytes_.size()),
                                    held.size(), (header.p_flags & elf::PF_X) != 0});
      }
    }
    if (sections_.empty()) make_sections_from_segments(bytes_, eh_frame_header);
  }

  llvm::object::ELFFile<Kind> file_;
  std::string_view bytes_;
  typename Kind::ShdrRange headers_;  // in step with `sections_`
};

template <typename Kind>
std::unique_ptr<ElfFile> parse_as(std::string_view bytes) {
  const auto file = llvm::expectedToOptional(llvm::object::ELFFile<Kind>::create(bytes));
  return file ? std::make_unique<TypedElfFile<Kind>>(*file, bytes) : nullptr;
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::parse(const std::string& path, std::string_view bytes) {
  namespace object = llvm::object;
  const auto [width, order] = object::getElfArchType(bytes);
  const bool little = order == elf::ELFDATA2LSB;
  std::unique_ptr<ElfFile> file;
  if (width == elf::ELFCLASS32) {
    file = little ? parse_as<object::ELF32LE>(bytes) : parse_as<object::ELF32BE>(bytes);
  } else if (width == elf::ELFCLASS64) {
    file = little ? parse_as<object::ELF64LE>(bytes) : parse_as<object::ELF64BE>(bytes);
  }
  if (!file) throw Error("{} has a damaged ELF header; build or copy it again", path);
  return file;
}

}  // namespace sonde::binary
