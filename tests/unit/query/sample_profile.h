#pragma once

#include <string>
#include <vector>

#include "model/builder.h"

namespace sonde::query {

// A profile of one thread, with stacks given as names. A name that starts with + is inlined in the
// one before it.
class SampleProfile {
 public:
  SampleProfile() {
    profile.runs.add({.input = "test", .rate_hz = 1000});
    profile.threads.add({profile.processes.add({model::RunId(0)})});
  }

  model::Audit& facts() { return profile.runs.begin()->audit; }

  void add(const std::vector<std::string>& names, std::int64_t value, int times = 1,
           const model::Metric& metric = model::user_metric()) {
    model::StackId stack;
    for (std::size_t at = 0; at < names.size();) {
      std::vector<model::Frame> frames = {frame(names[at++])};
      while (at < names.size() && names[at][0] == '+')
        frames.insert(frames.begin(), frame(names[at++].substr(1)));
      const model::LocationId location = location_of(frames.back());
      builder_.set_frames(location, frames);
      stack = builder_.stack(stack, location);
    }
    for (int time = 1; time <= times; ++time)
      builder_.samples(metric).add({stack, model::ThreadId(0), time, value});
  }

  model::Profile profile;

 private:
  model::Frame frame(const std::string& name) {
    return {builder_.function({.name = name, .signature = name, .module = module_})};
  }
  model::LocationId location_of(const model::Frame& frame) {
    const std::string& name = profile.functions[frame.function].name;
    if (name == "[cut stack]") return builder_.marker(model::Marker::kCutStack);
    if (name == "[unplaced]") return builder_.marker(model::Marker::kUnplaced);
    return builder_.location(module_, profile.locations.size());
  }

  model::Builder builder_{profile};
  model::ModuleId module_ = builder_.module({.path = "/bin/app"});
};

}  // namespace sonde::query
