#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "model/builder.h"

namespace sonde::record {

// Names the code that no file backs, from /tmp/perf-PID.map.
class GeneratedCode {
 public:
  explicit GeneratedCode(model::Builder& builder) : builder_(builder) {}

  // The child starts with its parent's code, which only the parent's map names.
  void note_fork(model::ProcessId child, model::ProcessId parent) { parents_[child] = parent; }
  // `module`, unless it is none, holds the generated code of the process. Call this soon, while
  // /proc still knows the process; `is_in_proc` is false if its pid is of another namespace.
  void watch(model::ModuleId module, model::ProcessId process, bool is_in_proc = true) {
    if (module && !watched_.contains(module)) begin_watch(module, process, is_in_proc);
  }

  // Reads the maps as they are now: some runtimes write them only at exit.
  std::vector<model::Warning> name_locations();

 private:
  // What tells the map of a process from any other file of that name.
  struct Author {
    std::uint32_t pid = 0;             // as the process sees it
    std::vector<std::uint32_t> users;  // real, effective, saved and for files
    std::int64_t start_unix_ns = 0;
    Descriptor own_tmp;  // if it has a /tmp other than the recorder's
  };

  void begin_watch(model::ModuleId module, model::ProcessId process, bool is_in_proc);
  Author identify(model::ProcessId process, bool is_in_proc) const;
  model::ProcessId parent_of(model::ProcessId process) const;
  std::int64_t start_unix_ns(model::ProcessId process) const;
  bool is_of_later_program(model::ProcessId process, std::int64_t written_unix_ns) const;
  std::optional<std::string> read_map(model::ProcessId process);
  void name_from(std::string_view map, model::ModuleId module,
                 std::vector<model::LocationId>& unnamed);

  model::Builder& builder_;
  std::map<model::ModuleId, model::ProcessId> watched_;
  std::map<model::ProcessId, model::ProcessId> parents_;
  std::map<model::ProcessId, Author> authors_;
  std::vector<model::Warning> warnings_;
};

}  // namespace sonde::record
