#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>

#include "model/trace.h"

namespace sonde::model {

// `global` is the lock's place, if that lies in a module. It then gets a variable's name later.
inline Resource lock_resource(ResourceKind kind, std::optional<Location> global,
                              std::uint64_t address, std::uint32_t pid) {
  if (kind == ResourceKind::kJoin) return {kind, "[threads]"};
  if (global) return {.kind = kind, .module = global->module, .address = global->address};
  return {kind, fmt::format("{:#x} in process {}", address, pid)};
}

}  // namespace sonde::model
