#pragma once

#include <llvm/DebugInfo/CodeView/SymbolDeserializer.h>
#include <llvm/DebugInfo/PDB/Native/ModuleDebugStream.h>

#include <optional>

#include "binary/pdb/pdb.h"

namespace sonde::binary {

// None if the record is of another kind, or damaged.
template <typename Record, typename... Kinds>
std::optional<Record> pdb_symbol_as(const llvm::codeview::CVSymbol& symbol, Kinds... kinds) {
  if (((symbol.kind() != kinds) && ...)) return std::nullopt;
  return llvm::expectedToStdOptional(
      llvm::codeview::SymbolDeserializer::deserializeAs<Record>(symbol));
}

std::optional<llvm::codeview::ProcSym> pdb_procedure(const llvm::codeview::CVSymbol& symbol);

// `strings` is from pdb_strings().
PdbUnit read_pdb_unit(const llvm::pdb::ModuleDebugStreamRef& stream, std::string_view strings,
                      const PeFile& file);

}  // namespace sonde::binary
