#include "cli/selection.h"

#include "base/error.h"
#include "base/text.h"

namespace sonde::cli {

Selector::Selector(const FilterOptions& options)
    : text_(options.text()), filter_(options.filter()) {}

void Selector::apply(model::Profile& profile, query::Audit& audit) {
  services_.remove_from(profile, filter_);
  audit.add(profile);
  had_samples_ |= query::sample_count(profile) > 0;
  sieve_.apply(profile);
  has_samples_ |= query::sample_count(profile) > 0;
}

std::vector<std::string> Selector::notices() const {
  std::vector<std::string> notices = sieve_.misses();
  if (had_samples_ && !has_samples_) {
    throw Error("the filter '{}' matches no sample{}{}", text_, notices.empty() ? "" : ": ",
                join(notices, "; "));
  }
  for (std::string& miss : notices) miss.insert(0, "In the filter, ");
  services_.mention_in(notices);
  return notices;
}

Selection select(std::span<const import::Input> inputs, const FilterOptions& filters,
                 query::Detail detail,
                 const std::function<void(const model::Profile&)>& each_input) {
  Selection selection;
  Selector selector(filters);
  const auto prepare = [&](model::Profile& profile) {
    selector.apply(profile, selection.audit);
    if (each_input) each_input(profile);
    if (detail == query::Detail::kThreads && inputs.size() > 1) {
      query::sum_by_thread_and_stack(profile);
    }
  };
  selection.profile = import::load_inputs(
      inputs, {.each_input = prepare,
               .samples = detail == query::Detail::kStacks ? model::MergeSamples::kSumByStack
                                                           : model::MergeSamples::kKeepEach});
  selection.notices = selector.notices();
  return selection;
}

}  // namespace sonde::cli
