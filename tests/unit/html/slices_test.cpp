#include "html/slices.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <tuple>

#include "html/columns.h"

namespace sonde::html {
namespace {

using Sums = std::map<std::tuple<model::ThreadId, model::StackId, std::int64_t>, std::int64_t>;

Sums sums_of(const model::SampleTable& table, std::int64_t slice_ns) {
  Sums sums;
  for (std::size_t row = 0; row < table.size(); ++row) {
    sums[{table.thread[row], table.stack[row], table.time_ns[row] / slice_ns}] += table.value[row];
  }
  return sums;
}

RC_GTEST_PROP(Slices, KeepEverySumWithinTheLimitOnRows, (const std::vector<std::uint32_t>& seeds)) {
  constexpr std::size_t kThreads = 2;
  constexpr std::size_t kStacks = 3;
  RC_PRE(!seeds.empty());
  model::SampleTable before{.metric = model::user_metric()};
  for (const std::uint32_t seed : seeds) {
    before.add({model::StackId(seed % kStacks), model::ThreadId(seed % kThreads),
                std::int64_t{seed} + 1, seed / 2});
  }
  const std::size_t most_rows = kThreads * kStacks + seeds.front() % seeds.size();

  model::Profile profile;
  const model::SampleTable& after = profile.samples.emplace_back(before);
  const Slicing slicing = slice_samples(profile, most_rows);

  RC_ASSERT(after.size() <= most_rows);
  RC_ASSERT(sums_of(after, slicing.slice_ns) == sums_of(before, slicing.slice_ns));
  for (const std::int64_t time_ns : after.time_ns) {
    RC_ASSERT(time_ns / slicing.slice_ns < slicing.slices);
  }
}

RC_GTEST_PROP(Columns, HoldAnyIntegers, (const std::vector<std::int64_t>& values)) {
  Columns columns;
  columns.add(std::vector<std::int64_t>{1, 2});
  const Column column = columns.add(values);
  RC_ASSERT(column.length == values.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    std::uint64_t value = column.base;
    for (int rank = 0; rank < column.width; ++rank) {
      const std::uint8_t byte = columns.bytes().at(column.offset + rank * column.length + row);
      value += std::uint64_t{byte} << (8 * rank);
    }
    RC_ASSERT(static_cast<std::int64_t>(value) == values[row]);
  }
}

}  // namespace
}  // namespace sonde::html
