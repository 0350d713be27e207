#pragma once

// Wine's services are recorded like any process, but stay out of reports unless they are asked for.

#include <cstdint>
#include <string>
#include <vector>

#include "model/profile.h"
#include "query/filter.h"

namespace sonde::query {

class HiddenServices {
 public:
  // Removes the samples of the services that the filter does not ask for, and takes their time out
  // of the kernel's count. Call it before the audit.
  void remove_from(model::Profile& profile, const Filter& filter);

  // Adds a sentence if anything was removed.
  void mention_in(std::vector<std::string>& notices) const;

 private:
  std::int64_t cpu_ns_ = 0;
};

}  // namespace sonde::query
