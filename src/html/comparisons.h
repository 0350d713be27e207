#pragma once

#include <map>
#include <string>

#include "html/page.h"

namespace sonde::html {

// Compares two sets of recordings in every metric that all of them have.
class Comparisons {
 public:
  void add(query::Side side, const model::Profile& recording);

  // Fills in the page's profile, metric and difference from the sum of each side. `metric` is a
  // name, or empty for the default. Throws an Error if a recording lacks it.
  void fill(Page& page, const model::Profile& before, const model::Profile& after,
            const std::string& metric) &&;

 private:
  std::map<std::string, query::Comparison> by_metric_;
  std::size_t recordings_ = 0;
};

}  // namespace sonde::html
