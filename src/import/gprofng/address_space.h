#pragma once

#include <map>
#include <optional>
#include <vector>

#include "import/gprofng/archive.h"
#include "import/gprofng/log.h"

namespace sonde::import::gprofng {

// What lay at each address of one process, at each time since its start.
class AddressSpace {
 public:
  AddressSpace(const std::vector<MapEvent>& events, Archive& archive, model::Builder& builder);

  // Every address means the same at all times of one epoch.
  std::size_t epoch_at(std::int64_t time_ns) const;

  struct Code {
    model::LocationId location;
    const CodeFile* file = nullptr;  // null for generated code
  };
  Code code_at(std::uint64_t address, std::int64_t time_ns);

  // The module and link-time address of a global variable, in the files that have been seen.
  std::optional<model::Location> variable_at(std::uint64_t address) const;

 private:
  // One piece of code at one address, however often it was loaded there.
  struct Placement {
    MapEvent code;
    std::vector<std::int64_t> unloaded_ns;  // ascending; the largest number while it is loaded
    std::uint64_t highest_end = 0;          // of this and all that start lower
    const CodeFile* file = nullptr;         // from its first use
    std::uint64_t bias = 0;                 // what the loader added to the file's addresses
  };

  void replay(const std::vector<MapEvent>& events);
  Placement* placement_at(std::uint64_t address, std::int64_t time_ns);
  model::LocationId generated(std::uint64_t address, const MapEvent* code);

  Archive& archive_;
  model::Builder& builder_;
  std::vector<Placement> placements_;  // by address
  std::vector<std::int64_t> unloads_ns_;
  std::map<std::uint64_t, MapEvent> functions_;
  model::ModuleId generated_;
};

}  // namespace sonde::import::gprofng
