#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "binary/format.h"

namespace llvm::object {
class COFFObjectFile;
}

namespace sonde::binary {

// The headers and the symbol table of a PE file. An offset counts from the image's base.
class PeFile {
 public:
  // The bytes must outlive it. Throws an Error if the headers are damaged.
  PeFile(const std::string& path, std::string_view bytes);
  ~PeFile();

  // Its build id is the GUID and then the age of the CodeView entry, as symbol servers write them.
  const Layout& layout() const { return layout_; }
  // As the linker wrote it; empty if there is none.
  std::string_view pdb_path() const { return pdb_path_; }

  // From an offset to the end of its section. Empty if the file holds nothing there.
  std::string_view bytes_from(std::uint64_t offset) const;
  // These give 0 and nothing for what is not in the file.
  std::uint64_t number_at(std::uint64_t offset, unsigned size) const;
  std::string_view text_at(std::uint64_t offset) const;

  std::string_view section_named(std::string_view name) const;
  // The address of a place in a section that is counted from 1, or 0 if there is no such section.
  std::uint64_t address_in(std::uint32_t section, std::uint32_t offset) const;
  // In offsets. Empty if there is none.
  AddressRange directory(unsigned index) const;

  // On i386 the linker's names begin with an underscore.
  std::string_view undecorated(std::string_view symbol) const;
  bool has_symbols() const;
  std::vector<Symbol> code_symbols() const;

 private:
  void read_sections();
  void read_identity();

  std::string_view bytes_;
  std::unique_ptr<llvm::object::COFFObjectFile> file_;
  Layout layout_;
  std::string_view pdb_path_;
};

// For the 16 bytes of a GUID.
std::string pe_build_id(const std::uint8_t* guid, std::uint32_t age);

}  // namespace sonde::binary
