#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "base/hash_index.h"
#include "query/stack_tree.h"

namespace sonde::query {

// The cost of each key, such as a function or a line, that occurs in a tree. A key that is on a
// stack several times, as in recursion, counts once towards its total.
//
// `keys_of(location, caller, add)` calls `add(key)` for each key at a location, outermost first.
// The last one gets the self value. `caller` is the calling location, or none at a root.
template <typename Key, typename Hash = std::hash<Key>, typename KeysOf>
std::vector<std::pair<Key, Cost>> tally(const StackTree& tree, KeysOf keys_of) {
  struct Step {
    model::LocationId location;
    std::size_t keys_before;
  };
  std::vector<std::pair<Key, Cost>> costs;
  HashIndex<Id<Cost>> rows_by_hash;
  // For keys that are low ids. It has no more rows than the tree, of which there may be thousands.
  std::vector<Id<Cost>> rows_by_id(tree.nodes.size());
  std::vector<std::uint32_t> times_on_stack;  // for each row
  std::vector<std::size_t> rows_on_stack;
  std::vector<Step> path;

  const auto row_of = [&](const Key& key) {
    const auto add_row = [&] {
      costs.emplace_back(key, Cost());
      times_on_stack.push_back(0);
      return Id<Cost>(costs.size() - 1);
    };
    if constexpr (requires { key.index(); }) {
      if (key.index() < rows_by_id.size()) {
        Id<Cost>& row = rows_by_id[key.index()];
        return row ? row : row = add_row();
      }
    }
    const auto is_of_key = [&](Id<Cost> row) { return costs[row.index()].first == key; };
    return rows_by_hash.find_or_add(mix_hash(Hash()(key), 0), is_of_key, add_row);
  };

  for (const StackTree::Node& node : tree.nodes) {
    for (; path.size() > node.depth; path.pop_back()) {
      for (; rows_on_stack.size() > path.back().keys_before; rows_on_stack.pop_back()) {
        --times_on_stack[rows_on_stack.back()];
      }
    }
    const model::LocationId caller = path.empty() ? model::LocationId() : path.back().location;
    path.push_back({node.location, rows_on_stack.size()});
    keys_of(node.location, caller, [&](const Key& key) {
      const std::size_t row = row_of(key).index();
      if (times_on_stack[row]++ == 0) costs[row].second.total += node.cost.total;
      rows_on_stack.push_back(row);
    });
    if (rows_on_stack.size() > path.back().keys_before) {
      costs[rows_on_stack.back()].second.self += node.cost.self;
    }
  }
  return costs;
}

}  // namespace sonde::query
