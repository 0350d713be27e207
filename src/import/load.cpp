#include "import/load.h"

#include <malloc.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <future>
#include <optional>

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "binary/search.h"
#include "import/formats.h"
#include "import/part_sums.h"
#include "model/commands.h"
#include "store/reader.h"
#include "symbolize/refresh.h"
#include "symbolize/symbolizer.h"

namespace sonde::import {
namespace {

bool lacks_frames(const model::Profile& profile) {
  return std::ranges::any_of(profile.locations,
                             [](const model::Location& row) { return row.frame_count == 0; });
}

model::Profile with_origin(model::Profile profile, const Input& input) {
  for (model::Run& run : profile.runs) run.input = input.path;
  model::keep_arguments(profile, input.arguments);
  return profile;
}

model::Profile checked(model::Profile profile, const Input& input) {
  model::validate(profile);
  return with_origin(std::move(profile), input);
}

struct OpenInput {
  model::Profile profile;
  std::optional<store::SampleReader> unread_samples;
};

OpenInput open_input(const Input& input) {
  if (input.piped || !is_recording(input.path)) return {checked(read_input(input), input)};
  store::OpenRecording recording = store::open_recording(input.path);
  return {with_origin(std::move(recording.profile), input), std::move(recording.samples)};
}

// A small file is read whole, so that this too is done ahead.
OpenInput read_small_input(const Input& input) {
  OpenInput open = open_input(input);
  if (open.unread_samples) open.unread_samples->read_part(open.profile, SIZE_MAX);
  return {std::move(open.profile)};
}

// Small files are read ahead on other cores. A large one uses all cores by itself, and several of
// them at once would take much memory.
std::future<OpenInput> start_reading(const Input& input) {
  constexpr off_t kLargestToReadAhead = off_t{1} << 20;
  struct stat status{};
  const bool is_small = stat(input.path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
                        status.st_size <= kLargestToReadAhead;
  return is_small ? std::async(std::launch::async, read_small_input, std::cref(input))
                  : std::async(std::launch::deferred, open_input, std::cref(input));
}

// Each input needs about the memory that the last has freed, and faulting it in anew is slow.
void keep_freed_memory() {
  constexpr int kLargestBlock = 4 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  mallopt(M_TRIM_THRESHOLD, 4 * kLargestBlock);
}

void read_parts(OpenInput& input, const LoadOptions& options) {
  // Each part also costs time for each stack.
  constexpr std::size_t kFewestRowsInPart = std::size_t{1} << 19;
  model::Profile& profile = input.profile;
  const std::size_t rows =
      options.may_sum_samples ? std::max(kFewestRowsInPart, 4 * profile.stacks.size()) : SIZE_MAX;
  const auto read_part = [&] {
    if (input.unread_samples) input.unread_samples->read_part(profile, rows);
    if (options.each_part) options.each_part(profile);
    return !input.unread_samples || input.unread_samples->is_done();
  };
  if (read_part()) return;

  PartSums sums(profile);
  std::deque<model::SampleTable> earlier;
  for (const model::SampleTable& table : profile.samples) earlier.push_back({table.metric});
  for (bool is_last = false; !is_last;) {
    earlier.swap(profile.samples);
    std::future<void> summing = std::async(std::launch::async, [&] { sums.add(earlier); });
    is_last = read_part();
    summing.get();
  }
  sums.add(profile.samples);
  profile.samples = std::move(sums).take();
}

model::Profile prepare(OpenInput input, const LoadOptions& options,
                       symbolize::Symbolizer& symbolizer) {
  model::Profile& profile = input.profile;
  if (!binary::search().empty()) symbolize::forget_frames_without_lines(profile);
  if (lacks_frames(profile)) {
    model::Builder builder(profile);
    symbolizer.run(builder);
  }
  read_parts(input, options);
  if (options.each_input) options.each_input(profile);
  return std::move(profile);
}

}  // namespace

gprofng::ExperimentData load_experiment(const Input& input) {
  auto [profile, calls] = gprofng::read_experiment(input);
  symbolize::Symbolizer symbolizer;
  return {prepare({checked(std::move(profile), input)}, {}, symbolizer), std::move(calls)};
}

model::Profile load_inputs(std::span<const Input> inputs, const LoadOptions& options) {
  symbolize::Symbolizer symbolizer;
  if (inputs.size() == 1) return prepare(open_input(inputs.front()), options, symbolizer);

  keep_freed_memory();
  Progress progress("reading profiles", inputs.size());
  model::Merger merger(options.samples);
  std::deque<std::future<OpenInput>> reading;
  auto unstarted = inputs.begin();
  for (const Input& input : inputs) {
    while (unstarted != inputs.end() && reading.size() < core_count())
      reading.push_back(start_reading(*unstarted++));
    const model::Profile profile = prepare(reading.front().get(), options, symbolizer);
    reading.pop_front();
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
