#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "binary/elf/elf_file.h"

namespace sonde::binary {

// A file that holds debug data for another. It is found only if it is known to match.
struct DebugFile {
  std::string path;
  Mapping mapping;
  std::unique_ptr<ElfFile> elf;
};

// By build id or by .gnu_debuglink.
std::optional<DebugFile> find_debug_file(const std::string& path, const ElfFile& file);

// The file into which dwz moved what several debug files share.
std::optional<DebugFile> find_shared_debug_file(const std::string& path, const ElfFile& file);

}  // namespace sonde::binary
