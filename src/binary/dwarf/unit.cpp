#include "binary/dwarf/unit.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/DebugInfo/DWARF/DWARFUnit.h>
#include <llvm/Support/Path.h>

#include "binary/search.h"

namespace sonde::binary {

namespace dwarf = llvm::dwarf;
using llvm::DWARFDie;

namespace {

// Moves past the list of folders or of files in the header of a line table. False if it is damaged.
bool skip_entries(const llvm::DWARFDataExtractor& data, std::uint64_t& at,
                  const dwarf::FormParams& sizes) {
  using Value = llvm::DWARFFormValue;
  std::vector<Value> fields(data.getU8(&at));
  for (Value& field : fields) {
    data.getULEB128(&at);  // what it means
    field = Value(static_cast<dwarf::Form>(data.getULEB128(&at)));
    if (!field.isFormClass(Value::FC_String) && !field.isFormClass(Value::FC_Constant) &&
        !field.isFormClass(Value::FC_Block))
      return false;
  }
  for (std::uint64_t count = data.getULEB128(&at); count > 0; --count) {
    const std::uint64_t start = at;
    for (const Value& field : fields) field.skipValue(data, &at, sizes);
    if (at <= start || at > data.size()) return false;
  }
  return true;
}

// From DWARF 5 on, a line table names the forms of its own header. LLVM crashes on an unknown one.
bool has_sound_line_header(llvm::DWARFUnit& unit) {
  constexpr std::uint16_t kFirstVersionWithForms = 5;
  constexpr std::uint64_t kParametersBeforeOpcodes = 5;
  const llvm::DWARFObject& object = unit.getContext().getDWARFObj();
  const llvm::DWARFDataExtractor data(unit.getLineSection().Data, object.isLittleEndian(), 0);
  std::uint64_t at = dwarf::toSectionOffset(unit.getUnitDIE().find(dwarf::DW_AT_stmt_list), 0);
  const dwarf::DwarfFormat format = data.getInitialLength(&at).second;
  const dwarf::FormParams sizes = {data.getU16(&at), data.getU8(&at), format};
  if (sizes.Version < kFirstVersionWithForms) return true;
  data.getU8(&at);  // the size of a segment selector
  at += sizes.getDwarfOffsetByteSize() + kParametersBeforeOpcodes;
  const std::uint8_t first_special_opcode = data.getU8(&at);
  at += std::max(first_special_opcode - 1, 0);
  const bool has_folders = skip_entries(data, at, sizes);
  return has_folders && skip_entries(data, at, sizes);
}

}  // namespace

UnitLines::UnitLines(const DwarfContext& context, llvm::DWARFUnit& unit) {
  if (!has_sound_line_header(unit)) return;
  auto table = unit.getContext().getLineTableForUnit(&unit, llvm::consumeError);
  table_ = llvm::expectedToOptional(std::move(table)).value_or(nullptr);
  if (!table_) return;
  folder_ = context.text(unit.getUnitDIE(), dwarf::DW_AT_comp_dir);
  for (const auto& sequence : table_->Sequences) {
    if (!context.is_live(sequence.LowPC)) continue;
    sequences_.push_back({{sequence.LowPC, sequence.HighPC - sequence.LowPC},
                          sequence.FirstRowIndex,
                          sequence.LastRowIndex - 1});
  }
  sort_by_address(sequences_);
}

std::vector<UnitLines::Row> UnitLines::rows_in(const AddressRange& range) const {
  const Sequence* sequence = range_at(sequences_, range.address);
  if (!sequence) return {};
  const auto end = table_->Rows.begin() + sequence->end_row;
  auto row = std::partition_point(
                 table_->Rows.begin() + sequence->first_row + 1, end,
                 [&](const auto& each) { return each.Address.Address <= range.address; }) -
             1;
  std::vector<Row> rows;
  for (; row != end && row->Address.Address < range.end(); ++row) {
    const std::uint64_t start = std::max(row->Address.Address, range.address);
    const std::uint64_t stop = std::min(row[1].Address.Address, range.end());
    if (stop > start) rows.push_back({{start, stop - start}, row->File, row->Line});
  }
  return rows;
}

std::optional<SourceFile> UnitLines::file(std::uint64_t index) const {
  constexpr auto kWholePath = llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath;
  std::string written;
  if (!table_ || !table_->getFileNameByIndex(index, folder_, kWholePath, written)) {
    return std::nullopt;
  }
  // Units reach one header by different paths.
  llvm::SmallString<0> path(written);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  SourceFile file{path.str().str()};
  if (table_->Prologue.ContentTypes.HasMD5) {
    file.checksum = table_->Prologue.getFileNameEntry(index).Checksum.digest().str();
  }
  return file;
}

UnitScopes::UnitScopes(const DwarfContext& context, llvm::DWARFUnit& unit) : context_(context) {
  // With split DWARF the entries are in a .dwo file.
  const std::string dwo(dwarf::toStringRef(
      unit.getUnitDIE().find({dwarf::DW_AT_dwo_name, dwarf::DW_AT_GNU_dwo_name})));
  const auto moved = dwo.empty() ? std::vector<std::string>() : find_moved(dwo);
  llvm::DWARFUnit* full =
      unit.getNonSkeletonUnitDIE(/*ExtractUnitDIEOnly=*/false, moved.empty() ? "" : moved.front())
          .getDwarfUnit();
  if (!full) return;
  for (const llvm::DWARFDebugInfoEntry& entry : full->dies()) {
    if (entry.getTag() == dwarf::DW_TAG_subprogram) add_scopes({full, &entry}, functions_);
  }
  sort_by_address(functions_);
}

void UnitScopes::add_scopes(const DWARFDie& die, std::vector<Scope>& scopes) const {
  for (const AddressRange& range : context_.live_ranges(die)) scopes.push_back({range, die});
}

const std::vector<UnitScopes::Scope>& UnitScopes::calls_within(const DWARFDie& function) {
  const auto [known, is_new] = calls_.try_emplace(function.getDebugInfoEntry());
  std::vector<Scope>& calls = known->second;
  if (!is_new) return calls;
  for (std::vector<DWARFDie> blocks = {function}; !blocks.empty();) {
    const DWARFDie block = blocks.back();
    blocks.pop_back();
    for (DWARFDie child = block.getFirstChild(); child && !child.isNULL();
         child = child.getSibling()) {
      if (child.getTag() == dwarf::DW_TAG_inlined_subroutine) add_scopes(child, calls);
      if (child.getTag() == dwarf::DW_TAG_lexical_block) blocks.push_back(child);
    }
  }
  sort_by_address(calls);
  return calls;
}

std::vector<DWARFDie> UnitScopes::chain_at(std::uint64_t address) {
  std::vector<DWARFDie> chain;
  for (const Scope* scope = range_at(functions_, address); scope;
       scope = range_at(calls_within(scope->die), address)) {
    chain.push_back(scope->die);
  }
  return chain;
}

std::optional<std::uint64_t> UnitScopes::body_of(const DWARFDie& origin) {
  if (!bodies_) {
    bodies_.emplace();
    for (const Scope& function : functions_) {
      const DWARFDie copied = context_.follow(function.die, dwarf::DW_AT_abstract_origin);
      if (copied) bodies_->emplace(copied.getDebugInfoEntry(), function.address);
    }
  }
  const auto found = bodies_->find(origin.getDebugInfoEntry());
  return found == bodies_->end() ? std::nullopt : std::optional(found->second);
}

}  // namespace sonde::binary
