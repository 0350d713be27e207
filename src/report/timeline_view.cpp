#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/error.h"
#include "query/amount.h"
#include "query/timeline.h"
#include "report/cost_rows.h"

namespace sonde::report {
namespace {

using query::Timeline;

constexpr std::size_t kDataSlices = 200;

// Keeps the busiest tracks, in their old order. Returns how many it removed.
std::size_t keep_busiest(std::vector<Timeline::Track>& tracks, std::size_t most) {
  const std::size_t cut = tracks.size() - std::min(tracks.size(), most);
  std::ranges::stable_sort(tracks, std::greater(), &Timeline::Track::total);
  tracks.resize(tracks.size() - cut);
  std::ranges::sort(tracks, {}, &Timeline::Track::thread);
  return cut;
}

std::string draw_track(const Timeline::Track& track, double full, bool unicode) {
  constexpr std::array kBlocks = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::array kLetters = {" ", ".", ":", "-", "=", "+", "*", "%", "#"};
  constexpr long kTop = kBlocks.size() - 1;
  std::string line;
  for (const std::int64_t value : track.slices) {
    const long level = value <= 0 ? 0 : std::clamp(std::lround(kTop * (value / full)), 1L, kTop);
    line += (unicode ? kBlocks : kLetters)[level];
  }
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

// A mark and its time in seconds at every tenth slice.
std::string draw_axis(const Timeline& timeline, std::size_t slices) {
  constexpr std::size_t kSlicesAMark = 10;
  std::string axis;
  for (std::size_t slice = 0; slice < slices; slice += kSlicesAMark) {
    const std::string mark =
        fmt::format("|{:g}s", (timeline.start_ns + slice * timeline.slice_ns) / 1e9);
    if (axis.size() <= slice) axis += std::string(slice - axis.size(), ' ') + mark;
  }
  return axis;
}

Listing draw(const Subject& subject, const Request& request) {
  constexpr std::size_t kRoomForLabels = 40;
  constexpr std::size_t kFewestSlices = 10;
  const model::Profile& profile = subject.profile;
  const std::size_t slices = std::clamp(request.style.width, kRoomForLabels + kFewestSlices,
                                        kRoomForLabels + kDataSlices) -
                             kRoomForLabels;
  Timeline timeline = query::timeline(profile, subject.metric.name, slices);
  if (timeline.tracks.empty()) return {};
  Listing listing{
      .columns = {{"", "Total", Kind::kAmount},
                  {"", "Rank", Kind::kId},
                  {"", "TID", Kind::kId},
                  {"", "Thread"},
                  {"", draw_axis(timeline, timeline.tracks.front().slices.size()), Kind::kRigid}},
      .omitted = keep_busiest(timeline.tracks, request.most(kScreenful))};

  const bool is_time = subject.metric.unit == model::Unit::kNanoseconds;
  std::int64_t full = is_time ? timeline.slice_ns : 1;
  for (const Timeline::Track& track : timeline.tracks) {
    if (!is_time) full = std::max(full, std::ranges::max(track.slices));
  }
  for (const Timeline::Track& track : timeline.tracks) {
    const model::Thread& thread = profile.threads[track.thread];
    const model::Run& run = profile.runs[profile.processes[thread.process].run];
    listing.rows.push_back(
        {.cells = {track.total, cell_if_known(run.rank), std::int64_t{thread.tid}, thread.name,
                   draw_track(track, full, request.style.unicode)}});
  }
  listing.legend = {
      fmt::format("Each character is {}, and {} stands for {} of {} in it. "
                  "--time FROM-TO looks closer.",
                  query::format_time(timeline.slice_ns), request.style.unicode ? "█" : "#",
                  query::format_amount(full, subject.metric.unit), subject.metric.name)};
  return listing;
}

Listing tabulate(const Subject& subject, const Request& request) {
  const model::Profile& profile = subject.profile;
  Timeline timeline = query::timeline(profile, subject.metric.name, kDataSlices);
  Listing listing{
      .columns =
          {{"input"}, {"rank"}, {"pid"}, {"tid"}, {"thread"}, {"start_ns"}, {"end_ns"}, {"value"}},
      .omitted = keep_busiest(timeline.tracks, request.most(0))};
  for (const Timeline::Track& track : timeline.tracks) {
    const model::Thread& thread = profile.threads[track.thread];
    const model::Process& process = profile.processes[thread.process];
    const model::Run& run = profile.runs[process.run];
    for (std::int64_t slice = 0; slice < std::ssize(track.slices); ++slice) {
      if (track.slices[slice] == 0) continue;
      const std::int64_t start_ns = timeline.start_ns + slice * timeline.slice_ns;
      listing.rows.push_back(
          {.cells = {run.input, cell_if_known(run.rank), std::int64_t{process.pid},
                     std::int64_t{thread.tid}, thread.name, start_ns, start_ns + timeline.slice_ns,
                     track.slices[slice]}});
    }
  }
  return listing;
}

}  // namespace

Listing timeline_view(const Subject& subject, const Request& request) {
  if (query::sample_count(subject.profile) > 0 && !query::has_times(subject.profile)) {
    throw Error("there is no timeline, since the input does not say when its samples were taken");
  }
  return request.is_text() ? draw(subject, request) : tabulate(subject, request);
}

}  // namespace sonde::report
