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
  // The node at which a key last counted. The key is on the stack while that node is.
  struct Counted {
    std::uint32_t depth = UINT32_MAX;
    std::uint32_t node = 0;
  };
  std::vector<std::pair<Key, Cost>> costs;
  HashIndex<Id<Cost>> rows_by_hash;
  // For keys that are low ids. It has no more rows than the tree, of which there may be thousands.
  std::vector<Id<Cost>> rows_by_id(tree.nodes.size());
  std::vector<Counted> counted;     // for each row
  std::vector<std::uint32_t> path;  // the latest node at each depth

  const auto row_of = [&](const Key& key) {
    const auto add_row = [&] {
      costs.emplace_back(key, Cost());
      counted.emplace_back();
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

  for (std::uint32_t index = 0; index < tree.nodes.size(); ++index) {
    const StackTree::Node& node = tree.nodes[index];
    if (node.depth == path.size()) path.emplace_back();
    path[node.depth] = index;
    const model::LocationId caller =
        node.depth == 0 ? model::LocationId() : tree.nodes[path[node.depth - 1]].location;
    Id<Cost> innermost;
    keys_of(node.location, caller, [&](const Key& key) {
      innermost = row_of(key);
      Counted& last = counted[innermost.index()];
      if (last.depth <= node.depth && path[last.depth] == last.node) return;
      last = {node.depth, index};
      costs[innermost.index()].second.total += node.cost.total;
    });
    if (innermost) costs[innermost.index()].second.self += node.cost.self;
  }
  return costs;
}

}  // namespace sonde::query
