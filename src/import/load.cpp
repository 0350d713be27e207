#include "import/load.h"

#include "base/error.h"
#include "base/progress.h"
#include "import/formats.h"

namespace sonde::import {
namespace {

model::Profile load_one(const Input& input, const LoadOptions& options) {
  model::Profile profile = format_of(glimpse(input.path)).read(input);
  model::validate(profile);
  for (model::Run& run : profile.runs) run.input = input.path;
  if (options.each_input) options.each_input(profile);
  return profile;
}

}  // namespace

model::Profile load_inputs(std::span<const Input> inputs, const LoadOptions& options) {
  if (inputs.size() == 1) return load_one(inputs.front(), options);

  Progress progress("reading profiles", inputs.size());
  model::Merger merger(options.samples);
  for (const Input& input : inputs) {
    const model::Profile profile = load_one(input, options);
    try {
      merger.add(profile);
    } catch (const Error& error) {
      throw Error("cannot add {}: {}; report on it alone", input.path, error.what());
    }
    progress.advance();
  }
  return std::move(merger).take();
}

}  // namespace sonde::import
