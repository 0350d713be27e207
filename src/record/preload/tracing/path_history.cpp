#include "record/preload/tracing/path_history.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "model/sample_sums.h"

namespace sonde::record {

// A long chain must not be freed by recursion.
PathHistory::Part::~Part() {
  while (before && before.use_count() == 1) before = std::shared_ptr(std::move(before->before));
}

void PathHistory::add(const PathStep& step) {
  if (step.sample.value <= 0) return;
  if (last_.use_count() != 1) {
    auto part = std::make_shared<Part>();
    part->before = std::move(last_);
    last_ = std::move(part);
  }
  std::vector<PathStep>& steps = last_->steps;
  if (!steps.empty() && steps.back().has_unknown_waker == step.has_unknown_waker &&
      model::SampleKey(steps.back().sample) == model::SampleKey(step.sample)) {
    steps.back().sample.value += step.sample.value;
  } else {
    steps.push_back(step);
  }
}

// The order of the steps is kept only between stretches of time.
void PathHistory::sum_up(Part& part) {
  constexpr std::int64_t kStretches = 256;
  const std::int64_t start_ns = part.steps.front().sample.time_ns;
  const std::int64_t stretch_ns =
      std::max<std::int64_t>(part.steps.back().sample.time_ns - start_ns, 0) / kStretches + 1;
  std::vector<PathStep> sums;
  std::map<std::pair<model::SampleKey, bool>, std::size_t> places;
  std::int64_t stretch_end_ns = start_ns;
  for (const PathStep& step : part.steps) {
    if (step.sample.time_ns >= stretch_end_ns) {
      places.clear();
      stretch_end_ns = step.sample.time_ns + stretch_ns;
    }
    const auto [place, is_new] =
        places.try_emplace({model::SampleKey(step.sample), step.has_unknown_waker}, sums.size());
    if (is_new) {
      sums.push_back(step);
    } else {
      sums[place->second].sample.value += step.sample.value;
    }
  }
  part.steps = std::move(sums);
  part.size_when_summed = part.steps.size();
}

void PathHistory::compact() {
  constexpr std::size_t kLongPart = 16384;
  for (Part* part = last_.get(); part; part = part->before.get()) {
    std::vector<Part*> own = {part};
    while (own.back()->before.use_count() == 1) own.push_back(own.back()->before.get());
    if (Part* first = own.back(); first != part) {
      own.pop_back();
      for (const Part* later : own | std::views::reverse)
        first->steps.insert(first->steps.end(), later->steps.begin(), later->steps.end());
      part->steps = std::move(first->steps);
      part->size_when_summed = first->size_when_summed;
      part->before = std::shared_ptr(std::move(first->before));
    }
    if (part->steps.size() > std::max(kLongPart, 2 * part->size_when_summed)) sum_up(*part);
  }
}

std::vector<PathStep> PathHistory::steps() const {
  std::vector<const Part*> parts;
  for (const Part* part = last_.get(); part; part = part->before.get()) parts.push_back(part);
  std::vector<PathStep> all;
  for (const Part* part : parts | std::views::reverse)
    all.insert(all.end(), part->steps.begin(), part->steps.end());
  return all;
}

std::vector<PathStep> PathHistory::last_steps(std::int64_t duration_ns) const {
  std::vector<PathStep> last;
  for (const Part* part = last_.get(); part && duration_ns > 0; part = part->before.get()) {
    for (PathStep step : part->steps | std::views::reverse) {
      if (duration_ns <= 0) break;
      const std::int64_t cut_ns = std::max<std::int64_t>(step.sample.value - duration_ns, 0);
      step.sample.time_ns += cut_ns;
      step.sample.value -= cut_ns;
      duration_ns -= step.sample.value;
      last.push_back(step);
    }
  }
  std::ranges::reverse(last);
  return last;
}

}  // namespace sonde::record
