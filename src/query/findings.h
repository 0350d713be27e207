#pragma once

// What stands out in a profile's CPU time.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/stack_tree.h"

namespace sonde::query {

struct Finding {
  std::string code;  // stays when the text is reworded
  std::string text;  // what was seen, and what to do about it
};

// `cpu` is the tree of that metric. Some findings need all samples, and so no filter.
std::vector<Finding> find_what_stands_out(const model::Profile& profile, const StackTree& cpu,
                                          bool is_filtered);

// For a summary whose first function has only this much, and that has no other finding.
std::optional<Finding> find_flat_profile(const model::Profile& profile, const StackTree& cpu,
                                         std::int64_t hottest_value);

}  // namespace sonde::query
