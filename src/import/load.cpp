#include "import/load.h"

#include <algorithm>

#include "base/error.h"
#include "base/progress.h"
#include "binary/search.h"
#include "import/formats.h"
#include "symbolize/refresh.h"
#include "symbolize/symbolizer.h"

namespace sonde::import {
namespace {

bool lacks_frames(const model::Profile& profile) {
  return std::ranges::any_of(profile.locations,
                             [](const model::Location& row) { return row.frame_count == 0; });
}

model::Profile load_one(const Input& input, const LoadOptions& options,
                        symbolize::Symbolizer& symbolizer) {
  model::Profile profile = format_of(glimpse(input.path)).read(input);
  model::validate(profile);
  for (model::Run& run : profile.runs) run.input = input.path;
  // The addresses of a pprof file are not link-time ones.
  if (!binary::search().empty() &&
      std::ranges::count(profile.runs, "pprof", &model::Run::engine) == 0) {
    symbolize::forget_frames_without_lines(profile);
  }
  if (lacks_frames(profile)) {
    model::Builder builder(profile);
    symbolizer.run(builder);
  }
  if (options.each_input) options.each_input(profile);
  return profile;
}

}  // namespace

model::Profile load_inputs(std::span<const Input> inputs, const LoadOptions& options) {
  symbolize::Symbolizer symbolizer;
  if (inputs.size() == 1) return load_one(inputs.front(), options, symbolizer);

  Progress progress("reading profiles", inputs.size());
  model::Merger merger(options.samples);
  for (const Input& input : inputs) {
    const model::Profile profile = load_one(input, options, symbolizer);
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
