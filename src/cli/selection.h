#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/filter_options.h"
#include "import/load.h"
#include "query/audit.h"
#include "query/samples.h"
#include "query/services.h"

namespace sonde::cli {

// Applies a command's filters to its inputs, one at a time.
class Selector {
 public:
  explicit Selector(const FilterOptions& options);

  // Adds the profile to `audit` before the filter takes samples out of it.
  void apply(model::Profile& profile, query::Audit& audit);
  // A sentence for each part of the filter that matched nothing, and one on hidden services. Throws
  // an Error if the filter left none of the samples that there were.
  std::vector<std::string> notices() const;

 private:
  const std::string text_;
  const query::Filter filter_;
  query::Sieve sieve_{filter_};
  query::HiddenServices services_;
  bool had_samples_ = false;
  bool has_samples_ = false;
};

// What a command's inputs and filters leave to show.
struct Selection {
  model::Profile profile;
  query::Audit audit;  // of the inputs before the filter
  std::vector<std::string> notices;
};

// Audits and filters each input, shows it to `each_input`, and sums it with no more than the detail
// that is needed. Throws an Error if the filter leaves nothing.
Selection select(std::span<const import::Input> inputs, const FilterOptions& filters,
                 query::Detail detail,
                 const std::function<void(const model::Profile&)>& each_input = {});

}  // namespace sonde::cli
