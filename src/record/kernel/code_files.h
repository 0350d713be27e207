#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "record/kernel/records.h"
#include "record/kernel/unwind_tables.h"
#include "record/recording.h"

namespace sonde::record::kernel {

// A file that some process runs code from.
struct CodeFile {
  model::Module module;
  model::ModuleId id;                      // none until a stack has passed through it
  std::unique_ptr<binary::Binary> binary;  // null if it could not be read
  std::unique_ptr<UnwindTables> tables;    // likewise
  bool is_go = false;
  std::map<std::uint64_t, std::uint32_t> number_of_mapping;  // by its link-time address

  // Reading a mapped file that has shrunk would end the recorder.
  bool is_readable() const { return binary && !binary->was_overwritten(); }
  // The link-time address of the start of a mapping.
  std::uint64_t link_address(const CodeMapping& mapping) const;
};

// Opens each file once, when it is first mapped, and keeps it open: it may be deleted any time.
class CodeFiles {
 public:
  explicit CodeFiles(Recording& recording) : recording_(recording) {}

  // Null for code that no file backs. Any thread of the process will do.
  CodeFile* open(std::uint32_t tid, const CodeMapping& mapping);

  // The unwinder's number for code that is mapped from this address on; 0 once they have run out.
  std::uint32_t number(CodeFile& file, std::uint64_t link_address);

  // Names the code of the files that their paths do not lead to, or no longer.
  void name_unreachable_code();

 private:
  using Identity = std::tuple<std::string, std::uint64_t, std::int64_t, std::int64_t>;

  CodeFile& open_file(std::uint32_t tid, const CodeMapping& mapping);
  CodeFile& open_vdso(std::uint32_t tid, const CodeMapping& mapping);

  Recording& recording_;
  std::map<Identity, CodeFile> files_;  // by path, inode, size and time of change
  CodeFile narrow_vdso_;
  CodeFile wide_vdso_;
  std::uint32_t next_number_ = 1;
};

// Reads the memory of a running process. Empty if it is gone, or not ours to read.
std::string read_memory(std::uint32_t tid, std::uint64_t address, std::size_t size);

}  // namespace sonde::record::kernel
