#include "symbolize/module_cache.h"

#include <fmt/core.h>

#include "base/error.h"

namespace sonde::symbolize {
namespace {

bool matches(const model::Module& module, const binary::Binary& file) {
  if (!module.build_id.empty()) return module.build_id == file.layout().build_id;
  return (module.file_size == 0 || module.file_size == file.file_size()) &&
         (module.modified_ns == 0 || module.modified_ns == file.modified_ns());
}

}  // namespace

model::Warning changed_module_warning(const model::Module& module) {
  return {fmt::format("{} has changed since it ran, so its code is shown by address.", module.path),
          "Put back the file that ran, or record again."};
}

ModuleFile open_module(const model::Module& module) {
  try {
    if (!module.image.empty()) return {std::make_unique<binary::Binary>(module.path, module.image)};
    auto file = std::make_unique<binary::Binary>(module.path);
    if (!matches(module, *file)) return {nullptr, changed_module_warning(module)};
    return {std::move(file)};
  } catch (const Error& error) {
    return {nullptr,
            model::Warning{
                fmt::format("The code of {} is shown by address: {}.", module.name(), error.what()),
                "Record again, and keep the file in place until the recording ends."}};
  }
}

const ModuleFile& ModuleCache::get(const model::Module& module) {
  const std::lock_guard lock(mutex_);
  for (const auto& [known, file] : files_) {
    if (known == module) return file;
  }
  return files_.emplace_back(module, open_module(module)).second;
}

}  // namespace sonde::symbolize
