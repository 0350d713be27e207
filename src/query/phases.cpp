#include "query/phases.h"

#include <algorithm>

#include "base/text.h"
#include "query/names.h"

namespace sonde::query {

bool starts_phase(const std::string& pattern, const model::Mark& mark) {
  return !mark.name.empty() && matches(pattern, mark.name);
}

std::string suggest_marks(const model::Profile& profile) {
  constexpr std::size_t kMostShown = 10;
  std::vector<std::string> names;
  for (const model::Mark& mark : profile.marks) {
    if (names.size() == kMostShown) break;
    if (!mark.name.empty() && std::ranges::count(names, mark.name) == 0) names.push_back(mark.name);
  }
  if (names.empty()) return ". The program set none with sonde_mark()";
  return ". The first are " + join(names, ", ");
}

Phases::Phases(const model::Profile& profile, const std::vector<std::string>& patterns)
    : allows_all_(patterns.empty()) {
  if (allows_all_) return;
  for (const model::Mark& mark : profile.marks) {
    matches_from_[{mark.process, mark.time_ns}] = std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return starts_phase(pattern, mark); });
  }
}

bool Phases::allow(model::ProcessId process, std::int64_t time_ns) const {
  if (allows_all_) return true;
  const auto after = matches_from_.upper_bound({process, time_ns});
  if (after == matches_from_.begin()) return false;
  const auto& [start, is_match] = *std::prev(after);
  return start.first == process && is_match;
}

}  // namespace sonde::query
