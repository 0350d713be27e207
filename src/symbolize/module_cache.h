#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "binary/binary.h"
#include "model/profile.h"

namespace sonde::symbolize {

// The file behind a module, or else why there is none.
struct ModuleFile {
  std::unique_ptr<binary::Binary> binary;
  std::optional<model::Warning> problem;
};

// Opens the module's image or file, provided that it is still the one that was recorded, or else a
// copy from the places of binary::search().
ModuleFile open_module(const model::Module& module);

model::Warning changed_module_warning(const model::Module& module);
// Whether open_module() could have given this warning.
bool is_warning_of(const model::Module& module, const model::Warning& warning);

// Copies the file that open_module() finds into the module's row. False if it finds none.
bool archive_binary(model::Module& module);
// The same for each module that has code in the profile.
void archive_binaries(model::Profile& profile);

// Opens each module once. Any thread may use it.
class ModuleCache {
 public:
  const ModuleFile& get(const model::Module& module);

 private:
  std::mutex mutex_;
  std::list<std::pair<model::Module, ModuleFile>> files_;
};

}  // namespace sonde::symbolize
