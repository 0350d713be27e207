#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "binary/dwarf/context.h"
#include "binary/function.h"

namespace sonde::binary {

// The line table of one compilation unit.
class UnitLines {
 public:
  struct Row : AddressRange {
    std::uint64_t file = 0;
    std::uint32_t line = 0;
  };

  UnitLines(const DwarfContext& context, llvm::DWARFUnit& unit);

  // The rows that overlap a range within one function.
  std::vector<Row> rows_in(const AddressRange& range) const;
  std::optional<SourceFile> file(std::uint64_t index) const;

 private:
  struct Sequence : AddressRange {
    unsigned first_row = 0;
    unsigned end_row = 0;  // the one that only marks the end
  };

  const llvm::DWARFDebugLine::LineTable* table_ = nullptr;
  std::string_view folder_;
  std::vector<Sequence> sequences_;
};

// Finds the functions and inlined calls of one compilation unit by address. It looks into a
// function only when an address falls in it.
class UnitScopes {
 public:
  UnitScopes(const DwarfContext& context, llvm::DWARFUnit& unit);

  // The real function first, the innermost inlined call last.
  std::vector<llvm::DWARFDie> chain_at(std::uint64_t address);
  // Where this unit has a copy of an inlined function that is not inlined.
  std::optional<std::uint64_t> body_of(const llvm::DWARFDie& origin);

 private:
  struct Scope : AddressRange {
    llvm::DWARFDie die;
  };

  void add_scopes(const llvm::DWARFDie& die, std::vector<Scope>& scopes) const;
  const std::vector<Scope>& calls_within(const llvm::DWARFDie& function);

  const DwarfContext& context_;
  std::vector<Scope> functions_;
  std::unordered_map<const llvm::DWARFDebugInfoEntry*, std::vector<Scope>> calls_;
  std::optional<std::unordered_map<const llvm::DWARFDebugInfoEntry*, std::uint64_t>> bodies_;
};

}  // namespace sonde::binary
