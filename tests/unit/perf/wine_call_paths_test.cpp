#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "perf/wine/call_paths.h"

namespace sonde::perf::wine {
namespace {

using unwind::Frame;

// Each function has ten bytes.
Frame start_of(Frame frame) {
  return frame.kind() == Frame::Kind::kInModule ? Frame::in_module(1, frame.offset() / 10 * 10)
                                                : frame;
}

Frames frames_at(const std::vector<std::uint32_t>& offsets) {
  Frames frames;
  for (const std::uint32_t offset : offsets) frames.push_back(Frame::in_module(1, offset));
  return frames;
}

Call call_with(std::uint64_t size, std::uint64_t counter = 0) {
  Call call = {.pc = 0x1000, .stack_pointer = 0x2000};
  call.registers.set(3, size);
  call.registers.set(4, counter);
  return call;
}

TEST(WineCallPaths, ACallMustAgreeWithTheRegistersThatNeverChanged) {
  CallPaths paths;
  const Frames path = frames_at({11, 21, 91});
  paths.learn(call_with(1, 5), path);
  EXPECT_EQ(paths.recall(call_with(1, 5), start_of), path);
  EXPECT_TRUE(paths.recall(call_with(1, 7), start_of).empty());
  paths.learn(call_with(1, 6), path);
  EXPECT_EQ(paths.recall(call_with(1, 7), start_of), path);
  EXPECT_TRUE(paths.recall(call_with(2, 7), start_of).empty());
}

TEST(WineCallPaths, CallersThatCannotBeToldApartAreOmittedUntilOneHasStopped) {
  CallPaths paths;
  const Frames later = frames_at({11, 31, 42, 91});
  paths.learn(call_with(1), frames_at({11, 21, 41, 91}));
  for (unsigned count = 1; count < CallPaths::kMostAbsences; ++count)
    paths.learn(call_with(1), later);
  Frames shared = frames_at({11, 0, 40, 91});
  shared[1] = Frame::omitted();
  EXPECT_EQ(paths.recall(call_with(1), start_of), shared);
  paths.learn(call_with(1), later);
  EXPECT_EQ(paths.recall(call_with(1), start_of), later);
}

RC_GTEST_PROP(WineCallPaths, WhatIsRecalledHoldsForEveryPathThatFits, ()) {
  const auto offsets = rc::gen::nonEmpty(rc::gen::resize(
      5, rc::gen::container<std::vector<std::uint32_t>>(rc::gen::element(11U, 12U, 21U))));
  const auto seen = *rc::gen::nonEmpty(
      rc::gen::resize(4, rc::gen::container<std::vector<std::vector<std::uint32_t>>>(offsets)));
  CallPaths paths;
  for (const auto& path : seen) paths.learn(call_with(1), frames_at(path));
  const Frames recalled = paths.recall(call_with(1), start_of);
  const auto is_marker = [](Frame frame) { return frame.kind() == Frame::Kind::kMarker; };
  const auto holds = [](Frame told, Frame real) { return told == real || told == start_of(real); };
  RC_ASSERT(std::ranges::count_if(recalled, is_marker) <= 1);
  const auto gap = std::ranges::find_if(recalled, is_marker);
  for (const auto& path : seen) {
    const Frames real = frames_at(path);
    RC_ASSERT(real.size() + 1 >= recalled.size());
    if (gap == recalled.end()) RC_ASSERT(real.size() == recalled.size());
    RC_ASSERT(std::equal(recalled.begin(), gap, real.begin(), holds));
    if (gap != recalled.end())
      RC_ASSERT(
          std::equal(recalled.rbegin(), std::make_reverse_iterator(gap + 1), real.rbegin(), holds));
  }
}

}  // namespace
}  // namespace sonde::perf::wine
