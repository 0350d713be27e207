#pragma once

// What each size class, lock and file cost, and who called for it.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace sonde::query {

// A value for each of the metrics that were asked for.
using Sums = std::vector<std::int64_t>;

struct ResourceCosts {
  struct OfResource {
    Sums sums;
    std::map<model::FunctionId, Sums> by_caller;
  };

  Sums total;
  std::map<model::FunctionId, Sums> by_caller;
  std::map<model::ResourceId, OfResource> by_resource;  // without the samples that have none
};

// How far a function is from what a programmer can change.
enum class Layer : std::uint8_t {
  kProgram,
  kRuntime,        // Python, the JDK or Node, with their standard libraries
  kNativeLibrary,  // the standard library of C, C++, Fortran or Rust
};
Layer layer_of(const model::Profile& profile, const model::Function& function);
std::vector<Layer> layers_of_functions(const model::Profile& profile);

// For each stack, the innermost function of the nearest layer that it has.
Table<model::FunctionId, model::StackId> callers_outside_libraries(const model::Profile& profile);

// A sample's caller is the one that callers_outside_libraries() gives.
ResourceCosts resource_costs(const model::Profile& profile,
                             const std::vector<std::string>& metrics);

// Such as "mutex" or "socket".
std::string_view kind_name(model::ResourceKind kind);

}  // namespace sonde::query
