#include "query/tree_order.h"

namespace sonde::query {

std::vector<std::uint32_t> depth_first_positions(std::span<const std::uint32_t> parents,
                                                 std::span<const std::uint32_t> sequence) {
  std::vector<std::uint32_t> sizes(parents.size(), 1);
  for (std::size_t node = parents.size(); node-- > 0;) {
    if (parents[node] != kNoParent) sizes[parents[node]] += sizes[node];
  }
  std::vector<std::uint32_t> positions(parents.size());
  std::vector<std::uint32_t> next_child(parents.size());
  std::uint32_t next_root = 0;
  for (const std::uint32_t node : sequence) {
    std::uint32_t& next = parents[node] == kNoParent ? next_root : next_child[parents[node]];
    positions[node] = next;
    next_child[node] = next + 1;
    next += sizes[node];
  }
  return positions;
}

}  // namespace sonde::query
