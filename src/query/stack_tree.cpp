#include "query/stack_tree.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/parallel.h"
#include "query/tree_order.h"

namespace sonde::query {
namespace {

using StackSums = Table<std::int64_t, model::StackId>;

// Each part has sums of its own, which pay off only if it has more samples than there are stacks.
std::size_t part_count(std::size_t samples, std::size_t stacks) {
  constexpr std::size_t kSamplesWorthAThread = 100'000;
  return std::clamp<std::size_t>(samples / (kSamplesWorthAThread + 4 * stacks), 1, core_count());
}

// Callers precede their callees, so one pass sums the subtrees and another places them. That is
// twice as fast as a StackTreeBuilder, whose loops the processor cannot foresee.
StackTree tree_of(const model::Profile& profile, const StackSums& self) {
  struct Subtree {
    std::int64_t total = 0;
    std::uint32_t size = 0;   // once it is placed, the position of its next child
    std::uint32_t depth = 0;  // of its children
  };
  // The first holds the roots.
  std::vector<Subtree> subtrees(1 + profile.stacks.size());
  const auto of_caller = [&](model::StackId stack) -> Subtree& {
    const model::StackId caller = profile.stacks[stack].caller;
    return subtrees[caller ? 1 + caller.index() : 0];
  };
  for (std::size_t index = profile.stacks.size(); index-- > 0;) {
    const model::StackId stack(index);
    Subtree& own = subtrees[1 + index];
    own.total += self[stack];
    own.size += own.size != 0 || self[stack] != 0;
    of_caller(stack).total += own.total;
    of_caller(stack).size += own.size;
  }

  StackTree tree = {.nodes = std::vector<StackTree::Node>(std::exchange(subtrees[0].size, 0)),
                    .total = subtrees[0].total};
  for (const model::StackId stack : profile.stacks.ids()) {
    Subtree& own = subtrees[1 + stack.index()];
    if (own.size == 0) continue;
    Subtree& caller = of_caller(stack);
    const std::uint32_t position = std::exchange(caller.size, caller.size + own.size);
    tree.nodes[position] = {profile.stacks[stack].location, caller.depth, {self[stack], own.total}};
    own = {.size = position + 1, .depth = caller.depth + 1};
  }
  return tree;
}

}  // namespace

StackTree stack_tree(const model::Profile& profile, std::string_view metric) {
  const std::vector<const model::SampleTable*> tables = profile.tables_of(metric);
  std::size_t samples = 0;
  for (const model::SampleTable* table : tables) samples += table->size();

  std::vector<StackSums> parts(part_count(samples, profile.stacks.size()));
  parallel_for(parts.size(), [&](std::size_t part) {
    StackSums sums(profile.stacks.size());
    for (const model::SampleTable* table : tables) {
      const std::size_t end = table->size() * (part + 1) / parts.size();
      for (std::size_t row = table->size() * part / parts.size(); row < end; ++row) {
        sums[table->stack[row]] += table->value[row];
      }
    }
    parts[part] = std::move(sums);
  });

  for (const StackSums& sums : parts | std::views::drop(1)) {
    for (const model::StackId stack : profile.stacks.ids()) parts.front()[stack] += sums[stack];
  }
  return tree_of(profile, parts.front());
}

StackTreeBuilder::StackTreeBuilder(const model::Profile& profile)
    : profile_(profile), node_of_(profile.stacks.size(), kNoParent) {}

void StackTreeBuilder::add(model::StackId stack, std::int64_t value) {
  const std::size_t known = stacks_.size();
  for (model::StackId at = stack; at && node_of_[at] == kNoParent;) {
    stacks_.push_back(at);
    at = profile_.stacks[at].caller;
  }
  std::reverse(stacks_.begin() + known, stacks_.end());
  for (std::size_t node = known; node < stacks_.size(); ++node) {
    node_of_[stacks_[node]] = node;
    costs_.emplace_back();
  }
  costs_[node_of_[stack]].self += value;
}

StackTree StackTreeBuilder::take() {
  StackTree tree{.nodes = std::vector<StackTree::Node>(stacks_.size())};
  std::vector<std::uint32_t> parents(stacks_.size());
  for (std::size_t node = stacks_.size(); node-- > 0;) {
    const model::StackId caller = profile_.stacks[stacks_[node]].caller;
    parents[node] = caller ? node_of_[caller] : kNoParent;
    costs_[node].total += costs_[node].self;
    (caller ? costs_[parents[node]].total : tree.total) += costs_[node].total;
  }

  std::vector<std::uint32_t> sequence(stacks_.size());
  std::iota(sequence.begin(), sequence.end(), 0);
  const std::vector<std::uint32_t> positions = depth_first_positions(parents, sequence);
  for (const std::uint32_t node : sequence) {
    const std::uint32_t parent = parents[node];
    tree.nodes[positions[node]] = {
        .location = profile_.stacks[stacks_[node]].location,
        .depth = parent == kNoParent ? 0 : tree.nodes[positions[parent]].depth + 1,
        .cost = costs_[node]};
    node_of_[stacks_[node]] = kNoParent;
  }
  stacks_.clear();
  costs_.clear();
  return tree;
}

}  // namespace sonde::query
