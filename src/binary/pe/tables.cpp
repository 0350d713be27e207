#include "binary/pe/tables.h"

#include <fmt/core.h>
#include <llvm/Object/COFF.h>
#include <llvm/Support/Win64EH.h>

#include <climits>
#include <span>

namespace sonde::binary {
namespace {

namespace coff = llvm::COFF;

// Keeps a damaged table, whose entries share one long list, from taking for ever.
constexpr std::size_t kMostImports = 1 << 20;

// As many as the file holds. LLVM's types for them need no alignment.
template <typename Entry>
std::span<const Entry> entries_at(const PeFile& file, std::uint64_t offset, std::uint64_t count) {
  const std::string_view bytes = file.bytes_from(offset);
  return {reinterpret_cast<const Entry*>(bytes.data()),
          std::min<std::size_t>(count, bytes.size() / sizeof(Entry))};
}

template <typename Entry>
std::span<const Entry> directory_of(const PeFile& file, unsigned index) {
  const AddressRange range = file.directory(index);
  return entries_at<Entry>(file, range.address, range.size / sizeof(Entry));
}

void add_imports(const PeFile& file, std::string_view library, std::uint64_t names,
                 std::uint64_t slots, std::vector<PeImport>& imports) {
  constexpr unsigned kHintSize = 2;
  const unsigned word = file.layout().target.word_size;
  for (std::uint64_t at = 0; imports.size() < kMostImports; at += word) {
    const std::uint64_t entry = file.number_at(names + at, word);
    if (entry == 0) return;
    const bool by_number = entry >> (word * CHAR_BIT - 1) != 0;
    imports.push_back({{file.layout().image_base + slots + at, word},
                       by_number ? fmt::format("{}#{}", library, static_cast<std::uint16_t>(entry))
                                 : std::string(file.text_at(entry + kHintSize))});
  }
}

bool continues_function(const PeFile& file, std::uint32_t unwind_info) {
  constexpr unsigned kFlagsShift = 3;
  return (file.number_at(unwind_info, 1) >> kFlagsShift & llvm::Win64EH::UNW_ChainInfo) != 0;
}

}  // namespace

std::vector<PeImport> read_imports(const PeFile& file) {
  using Library = llvm::object::coff_import_directory_table_entry;
  using LateLibrary = llvm::object::delay_import_directory_table_entry;
  std::vector<PeImport> imports;
  for (const Library& entry : directory_of<Library>(file, coff::IMPORT_TABLE)) {
    if (entry.isNull()) break;
    const std::uint32_t slots = entry.ImportAddressTableRVA;
    const std::uint32_t names = entry.ImportLookupTableRVA;
    add_imports(file, file.text_at(entry.NameRVA), names != 0 ? names : slots, slots, imports);
  }
  for (const LateLibrary& entry : directory_of<LateLibrary>(file, coff::DELAY_IMPORT_DESCRIPTOR)) {
    add_imports(file, file.text_at(entry.Name), entry.DelayImportNameTable,
                entry.DelayImportAddressTable, imports);
  }
  sort_by_address(imports);
  return imports;
}

std::vector<Symbol> read_exports(const PeFile& file) {
  using llvm::support::ulittle16_t;
  using llvm::support::ulittle32_t;
  const auto tables =
      directory_of<llvm::object::export_directory_table_entry>(file, coff::EXPORT_TABLE);
  if (tables.empty()) return {};
  const auto& table = tables.front();
  const auto names =
      entries_at<ulittle32_t>(file, table.NamePointerRVA, table.NumberOfNamePointers);
  const auto indices = entries_at<ulittle16_t>(file, table.OrdinalTableRVA, names.size());
  const auto offsets =
      entries_at<ulittle32_t>(file, table.ExportAddressTableRVA, table.AddressTableEntries);

  std::vector<Symbol> exports;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::string_view name = file.text_at(names[i]);
    if (indices[i] >= offsets.size() || name.empty()) continue;
    const std::uint32_t offset = offsets[indices[i]];
    // Such an offset leads to the name of a function in another library.
    if (file.directory(coff::EXPORT_TABLE).contains(offset)) continue;
    exports.push_back(
        {{{file.layout().image_base + offset, 0}, name, FunctionKind::kSymbol, Binding::kGlobal}});
  }
  return exports;
}

std::vector<AddressRange> read_function_table(const PeFile& file) {
  using Entry = llvm::Win64EH::RuntimeFunction;
  std::vector<AddressRange> ranges;
  if (file.layout().target.isa != Isa::kAmd64) return ranges;
  for (const Entry& entry : directory_of<Entry>(file, coff::EXCEPTION_TABLE)) {
    if (entry.EndAddress <= entry.StartAddress) continue;
    const AddressRange range = {file.layout().image_base + entry.StartAddress,
                                entry.EndAddress - entry.StartAddress};
    // Microsoft's compiler starts a new entry wherever a function saves more registers.
    if (!ranges.empty() && ranges.back().end() == range.address &&
        continues_function(file, entry.UnwindInfoOffset)) {
      ranges.back().size += range.size;
    } else {
      ranges.push_back(range);
    }
  }
  sort_by_address(ranges);
  return ranges;
}

}  // namespace sonde::binary
