#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace sonde::query {

inline constexpr std::uint32_t kNoParent = std::numeric_limits<std::uint32_t>::max();

// The position of each node of a forest in a depth-first walk, found without recursion. A parent
// has a lower index than its children. `sequence` lists all nodes, parents before children, and
// sets the order among siblings.
std::vector<std::uint32_t> depth_first_positions(std::span<const std::uint32_t> parents,
                                                 std::span<const std::uint32_t> sequence);

}  // namespace sonde::query
