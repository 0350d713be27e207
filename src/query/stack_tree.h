#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace sonde::query {

// Self is what was spent in a thing itself. Total adds all that it called.
struct Cost {
  std::int64_t self = 0;
  std::int64_t total = 0;

  bool operator==(const Cost&) const = default;
};

// The stacks that have a value, and their callers. Every aggregation starts from this, so that it
// takes time for the distinct stacks and not for the samples.
struct StackTree {
  struct Node {
    model::LocationId location;
    std::uint32_t depth = 0;
    Cost cost;
  };

  std::vector<Node> nodes;  // in depth-first order
  std::int64_t total = 0;
};

// Sums all samples of a metric, on all cores.
StackTree stack_tree(const model::Profile& profile, std::string_view metric);

// Makes trees of chosen samples, one after another, each in time for its own size.
class StackTreeBuilder {
 public:
  explicit StackTreeBuilder(const model::Profile& profile);

  void add(model::StackId stack, std::int64_t value);
  // Returns the tree of what was added since the last call.
  StackTree take();

 private:
  const model::Profile& profile_;
  Table<std::uint32_t, model::StackId> node_of_;
  // For each node, callers first.
  std::vector<model::StackId> stacks_;
  std::vector<Cost> costs_;
};

}  // namespace sonde::query
