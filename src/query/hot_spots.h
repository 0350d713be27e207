#pragma once

// Where a metric goes in the user's own code. The figures are those that --mine gives.

#include <cstdint>
#include <string>
#include <vector>

#include "query/names.h"
#include "query/stack_tree.h"

namespace sonde::query {

struct HotFunction {
  struct LibraryCall {
    std::string name;  // without template arguments; for other code, that of a module
    std::int64_t value = 0;
  };
  struct Line {
    model::Frame frame;
    std::int64_t value = 0;
  };

  model::FunctionId function;  // none for the stacks that hold no own code
  std::int64_t value = 0;      // in itself, and in the libraries that it calls
  // These are parts of that value, the largest first.
  std::vector<LibraryCall> calls;
  std::vector<Line> lines;
};

struct HotSpots {
  std::vector<HotFunction> functions;  // the hottest first
  // The path of own functions with the largest value at its end, from its root.
  // The middle of a very long path is one entry that is none.
  std::vector<model::FunctionId> path;
  std::int64_t path_value = 0;
};

// The value of the stacks that hold a function of the set, apart from that of tracing.
std::int64_t value_within(const model::Profile& profile, const StackTree& tree,
                          const FunctionSet& functions);

// Gives the `most` hottest functions, each with no more than so many calls and lines.
HotSpots find_hot_spots(const model::Profile& profile, const StackTree& tree,
                        const FunctionSet& own, std::size_t most);

}  // namespace sonde::query
