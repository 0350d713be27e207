#include "binary/variables.h"

#include <elf.h>

#include "binary/elf/debug_file.h"

namespace sonde::binary {

std::vector<Variable> read_variables(const std::string& path) {
  const Mapping mapping = map_file(path);
  const std::unique_ptr<ElfFile> file = ElfFile::parse(path, mapping.bytes());
  std::vector<ElfSymbol> symbols = file->symbols(SHT_SYMTAB);
  const std::optional<DebugFile> separate =
      symbols.empty() ? find_debug_file(path, *file) : std::nullopt;
  if (separate) symbols = separate->elf->symbols(SHT_SYMTAB);
  if (symbols.empty()) symbols = file->symbols(SHT_DYNSYM);

  std::vector<Variable> variables;
  for (const ElfSymbol& symbol : symbols) {
    if (symbol.defined && symbol.type == STT_OBJECT && symbol.size > 0)
      variables.push_back({symbol, std::string(symbol.name)});
  }
  sort_by_address(variables);
  return variables;
}

}  // namespace sonde::binary
