#include "query/costs.h"

#include <ranges>

#include "base/hash_index.h"
#include "query/tally.h"

namespace sonde::query {
namespace {

using model::LocationId;

struct Hash {
  std::size_t operator()(const Call& call) const {
    return mix_hash(call.caller.index(), call.callee.index());
  }
  std::size_t operator()(const model::Frame& frame) const {
    return mix_hash(frame.function.index(), frame.line);
  }
};

}  // namespace

Costs<model::FunctionId> function_costs(const model::Profile& profile, const StackTree& tree) {
  return tally<model::FunctionId>(tree, [&](LocationId location, LocationId, auto add) {
    for (const model::Frame& frame : std::views::reverse(profile.frames_of(location))) {
      add(frame.function);
    }
  });
}

Costs<model::ModuleId> module_costs(const model::Profile& profile, const StackTree& tree) {
  return tally<model::ModuleId>(tree, [&](LocationId location, LocationId, auto add) {
    add(profile.locations[location].module);
  });
}

Costs<Call> call_costs(const model::Profile& profile, const StackTree& tree) {
  return tally<Call, Hash>(tree, [&](LocationId location, LocationId call_site, auto add) {
    model::FunctionId caller;
    if (call_site) caller = profile.frames_of(call_site).front().function;
    for (const model::Frame& frame : std::views::reverse(profile.frames_of(location))) {
      add(Call{std::exchange(caller, frame.function), frame.function});
    }
  });
}

Costs<model::Frame> line_costs(const model::Profile& profile, const StackTree& tree) {
  return tally<model::Frame, Hash>(tree, [&](LocationId location, LocationId, auto add) {
    for (const model::Frame& frame : std::views::reverse(profile.frames_of(location))) add(frame);
  });
}

Costs<model::Frame> line_costs_within(const model::Profile& profile, const StackTree& tree,
                                      model::FunctionId function) {
  return tally<model::Frame, Hash>(tree, [&](LocationId location, LocationId, auto add) {
    bool within = false;
    for (const model::Frame& frame : std::views::reverse(profile.frames_of(location))) {
      within |= frame.function == function;
      if (within) add(frame);
    }
  });
}

Costs<LocationId> instruction_costs(const StackTree& tree) {
  return tally<LocationId>(tree, [](LocationId location, LocationId, auto add) { add(location); });
}

std::vector<bool> only_inlined(const model::Profile& profile) {
  std::vector<bool> inlined(profile.functions.size(), true);
  for (const LocationId location : profile.locations.ids()) {
    inlined[profile.frames_of(location).back().function.index()] = false;
  }
  return inlined;
}

}  // namespace sonde::query
