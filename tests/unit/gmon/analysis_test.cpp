#include "gprof/analysis.h"

#include <gtest/gtest.h>

namespace sonde::gprof {
namespace {

TEST(GprofAnalysis, FindsACycleLongerThanAnyStack) {
  constexpr std::size_t kLength = 200'000;
  Tally tally{.symbols = Table<Symbol>(kLength, {.samples = 1})};
  for (std::size_t from = 0; from < kLength; ++from) {
    tally.calls.push_back({SymbolId(from), SymbolId((from + 1) % kLength), 1});
  }
  const Analysis analysis = analyse(tally, {});
  ASSERT_EQ(analysis.cycles.size(), 1U);
  EXPECT_EQ(analysis.cycles[CycleId(0)].measured.self, kLength);
}

}  // namespace
}  // namespace sonde::gprof
