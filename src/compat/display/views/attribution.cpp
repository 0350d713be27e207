#include "compat/display/views/attribution.h"

#include <algorithm>
#include <unordered_map>

#include "query/call_tree.h"

namespace sonde::compat::display {
namespace {

using model::FunctionId;
using Attributions = std::map<FunctionId, Attribution>;

// Walks a call tree. A subject is `length` calls long, and is known by its innermost function.
class Attributor {
 public:
  Attributor(const Scope& scope, std::size_t series, std::size_t length, Attributions& result)
      : scope_(scope), series_(series), length_(length), result_(result) {}

  // `ends_subject(path)` says whether a subject ends at the last of these functions.
  template <typename EndsSubject>
  void walk(EndsSubject ends_subject) {
    for (const query::CallNode& node : query::call_tree(scope_.profile(), scope_.tree(series_))) {
      leave_to(node.depth);
      if (path_.empty() || is_subject_.back()) {
        add(result_[path_.empty() ? FunctionId() : path_.back()].callees[node.function],
            node.cost.total);
      }
      path_.push_back(node.function);
      is_subject_.push_back(ends_subject(path_));
      if (is_subject_.back()) enter_subject(node);
    }
  }

 private:
  void leave_to(std::size_t depth) {
    for (; path_.size() > depth; path_.pop_back(), is_subject_.pop_back()) {
      if (is_subject_.back()) depths_[path_.back()].pop_back();
    }
  }

  void enter_subject(const query::CallNode& node) {
    Attribution& attribution = result_[node.function];
    add(attribution.callers[caller_at(node.depth)], node.cost.total);
    add(attribution.self, node.cost.self);
    std::vector<std::size_t>& depths = depths_[node.function];
    if (!depths.empty()) {
      add(attribution.callers[caller_at(depths.back())], -node.cost.total);
      add(attribution.callees[path_[depths.back() + 1]], -node.cost.total);
    }
    depths.push_back(node.depth);
  }

  FunctionId caller_at(std::size_t depth) const {
    return depth < length_ ? FunctionId() : path_[depth - length_];
  }
  void add(SeriesCosts& costs, std::int64_t value) const { add_to(costs, scope_, series_, value); }

  const Scope& scope_;
  std::size_t series_;
  std::size_t length_;
  Attributions& result_;
  std::vector<FunctionId> path_;
  std::vector<bool> is_subject_;
  std::unordered_map<FunctionId, std::vector<std::size_t>> depths_;  // at which each is on the path
};

}  // namespace

Attributions attribute_functions(const Scope& scope) {
  Attributions result;
  for (std::size_t series = 0; series < scope.series_count(); ++series) {
    Attributor(scope, series, 1, result).walk([](const auto&) { return true; });
  }
  return result;
}

Attribution attribute_fragment(const Scope& scope, std::span<const FunctionId> fragment) {
  Attributions result;
  for (std::size_t series = 0; series < scope.series_count(); ++series) {
    Attributor(scope, series, fragment.size(), result).walk([&](std::span<const FunctionId> path) {
      return path.size() >= fragment.size() &&
             std::ranges::equal(path.last(fragment.size()), fragment);
    });
  }
  return std::move(result[fragment.back()]);
}

}  // namespace sonde::compat::display
