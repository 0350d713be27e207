#include "import/inferred_stacks.h"

#include <gtest/gtest.h>

namespace sonde::import {
namespace {

// Each function calls the next two, so the number of paths doubles every few rungs.
TEST(InferredStacks, StayFewInALadderAndKeepAllTime) {
  constexpr std::size_t kRungs = 20'000;
  const Table<CountedFunction> functions(kRungs, {.samples = 1});
  std::vector<CountedCall> calls;
  for (std::size_t from = 0; from + 2 < kRungs; ++from) {
    for (const std::size_t to : {from + 1, from + 2}) {
      calls.push_back({CountedFunctionId(from), CountedFunctionId(to), model::LocationId(from), 1});
    }
  }
  model::Profile profile;
  model::Builder builder(profile);
  for (const std::vector<CallPath>& paths : infer_call_paths(functions, calls, builder)) {
    double sum = 0;
    for (const CallPath& path : paths) sum += path.share;
    ASSERT_NEAR(sum, 1, 1e-9);
  }
  EXPECT_LT(profile.stacks.size(), 500'000U);
}

}  // namespace
}  // namespace sonde::import
