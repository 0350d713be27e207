#include "perf/code_file.h"

#include <algorithm>
#include <utility>

namespace sonde::perf {

void CodeFile::adopt(std::unique_ptr<binary::Binary> opened) {
  if (!opened) return;
  binary = std::move(opened);
  tables = std::make_unique<UnwindTables>(*binary);
  wine = wine::Landmarks::of(*binary, module.path);
  module.build_id = binary->layout().build_id;
  is_go = std::ranges::any_of(binary->layout().sections, [](const auto& section) {
    return section.name.ends_with(".gopclntab");
  });
}

bool CodeFile::is_readable() const {
  // One walk may ask thousands of times, and each answer takes a system call.
  constexpr std::chrono::milliseconds kTrustedFor(1);
  if (!binary) return false;
  const auto now = std::chrono::steady_clock::now();
  if (now - found_readable_at < kTrustedFor) return true;
  if (binary->was_overwritten()) return false;
  found_readable_at = now;
  return true;
}

std::uint64_t CodeFile::link_address(const CodeMapping& mapping) const {
  if (!binary) return mapping.file_offset;
  return binary->layout().address_of_code(mapping.file_offset, mapping.end - mapping.start);
}

}  // namespace sonde::perf
