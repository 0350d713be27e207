#pragma once

// The stretches of time that a program has named with sonde_mark().

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/profile.h"

namespace sonde::query {

bool starts_phase(const std::string& pattern, const model::Mark& mark);
// A sentence, after a full stop, on the names that there are.
std::string suggest_marks(const model::Profile& profile);

// The phases whose names match any of the patterns, or all time if there is no pattern.
class Phases {
 public:
  Phases(const model::Profile& profile, const std::vector<std::string>& patterns);

  bool allow(model::ProcessId process, std::int64_t time_ns) const;

 private:
  const bool allows_all_;
  std::map<std::pair<model::ProcessId, std::int64_t>, bool> matches_from_;
};

}  // namespace sonde::query
