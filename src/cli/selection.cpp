#include "cli/selection.h"

#include "base/error.h"
#include "base/text.h"
#include "query/services.h"

namespace sonde::cli {

Selection select(std::span<const import::Input> inputs, const FilterOptions& filters,
                 query::Detail detail,
                 const std::function<void(const model::Profile&)>& each_input) {
  Selection selection;
  query::Sieve sieve(filters.filter());
  query::HiddenServices services;
  std::size_t samples_before = 0;
  const auto prepare = [&](model::Profile& profile) {
    services.remove_from(profile, filters.filter());
    selection.audit.add(profile);
    samples_before += query::sample_count(profile);
    sieve.apply(profile);
    if (each_input) each_input(profile);
    if (detail == query::Detail::kThreads && inputs.size() > 1) {
      query::sum_by_thread_and_stack(profile);
    }
  };
  selection.profile = import::load_inputs(
      inputs, {.each_input = prepare,
               .samples = detail == query::Detail::kStacks ? model::MergeSamples::kSumByStack
                                                           : model::MergeSamples::kKeepEach});
  selection.notices =
      judge_filter(sieve, filters, samples_before, query::sample_count(selection.profile));
  services.mention_in(selection.notices);
  return selection;
}

std::vector<std::string> judge_filter(const query::Sieve& sieve, const FilterOptions& filters,
                                      std::size_t samples_before, std::size_t samples_after) {
  const std::vector<std::string> misses = sieve.misses();
  if (samples_before > 0 && samples_after == 0) {
    throw Error("the filter '{}' matches no sample{}{}", filters.text(), misses.empty() ? "" : ": ",
                join(misses, "; "));
  }
  std::vector<std::string> notices;
  notices.reserve(misses.size());
  for (const std::string& miss : misses) notices.push_back("In the filter, " + miss);
  return notices;
}

}  // namespace sonde::cli
