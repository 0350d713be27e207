#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>

#include "binary/binary.h"
#include "model/code.h"
#include "perf/records.h"
#include "perf/unwind_tables.h"
#include "perf/wine/landmarks.h"

namespace sonde::perf {

// A file that some process runs code from.
struct CodeFile {
  model::Module module;
  model::ModuleId id;                      // none until a stack has passed through it
  std::unique_ptr<binary::Binary> binary;  // null if it could not be read
  std::unique_ptr<UnwindTables> tables;    // likewise
  std::unique_ptr<wine::Landmarks> wine;   // null unless it is one of Wine's lowest libraries
  bool is_go = false;
  std::map<std::uint64_t, std::uint32_t> number_of_mapping;  // by its link-time address
  mutable std::chrono::steady_clock::time_point found_readable_at;

  // Takes the opened file, unless it is null.
  void adopt(std::unique_ptr<binary::Binary> opened);
  // A file that was written to since it was opened is no longer the one that runs.
  bool is_readable() const;
  bool is_pe() const { return binary && binary->target().windows; }
  // The link-time address of the start of a mapping.
  std::uint64_t link_address(const CodeMapping& mapping) const;
};

}  // namespace sonde::perf
