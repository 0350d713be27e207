#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "binary/dwarf/sections.h"

namespace sonde::binary {

// LLVM's reader over sections that we loaded. It reports no damage, and it follows the references
// into dwz's shared file, which LLVM alone does not.
class DwarfContext {
 public:
  DwarfContext(const std::string& path, const Layout& layout, DwarfSections sections,
               DwarfSections shared);

  llvm::DWARFContext& llvm() { return *main_; }

  // These give an empty or invalid result if the attribute is missing.
  std::string_view text(const llvm::DWARFDie& die, llvm::dwarf::Attribute attribute) const;
  llvm::DWARFDie follow(const llvm::DWARFDie& die, llvm::dwarf::Attribute attribute) const;

  // The linker moves the debug data of code that it dropped to address 0 or thereabouts, where it
  // would hide real code.
  bool is_live(std::uint64_t address) const { return layout_.is_code(address); }
  std::vector<AddressRange> live_ranges(const llvm::DWARFDie& die) const;

 private:
  const Layout& layout_;
  std::unique_ptr<llvm::DWARFContext> main_;
  std::unique_ptr<llvm::DWARFContext> shared_;
};

}  // namespace sonde::binary
