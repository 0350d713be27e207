#include "model/merge.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "model/builder.h"

namespace sonde::model {
namespace {

// A sample of 10 in `name` at one address of each module.
Profile profile_of(const std::vector<Module>& modules, const std::string& name = "main") {
  Profile profile;
  Builder builder(profile);
  const ThreadId thread = profile.threads.add({profile.processes.add({profile.runs.add({})})});
  for (const Module& row : modules) {
    const ModuleId module = builder.module(row);
    const SourceFileId file = builder.file({"main.c", row.build_id});
    const Frame frame{builder.function({.signature = name, .module = module, .file = file})};
    const LocationId location = builder.location(module, 0x1000);
    builder.set_frames(location, {&frame, 1});
    builder.samples(user_metric()).add({builder.stack({}, location), thread, 0, 10});
  }
  return profile;
}

Profile sum(const std::vector<Profile>& parts, MergeSamples samples = MergeSamples::kKeepEach) {
  Merger merger(samples);
  for (const Profile& part : parts) merger.add(part);
  Profile sum = std::move(merger).take();
  validate(sum);
  return sum;
}

Module app(const std::string& build_id) { return {.path = "/bin/app", .build_id = build_id}; }

TEST(Merger, SharesCodeAndKeepsRunsApart) {
  const Profile both = sum({profile_of({app("aa")}), profile_of({app("aa")})});
  EXPECT_EQ(both.stacks.size(), 1U);
  ASSERT_EQ(both.samples[0].size(), 2U);
  EXPECT_EQ(both.processes[both.threads[both.samples[0].thread[1]].process].run, RunId(1));
}

TEST(Merger, SumsByStackAcrossProfiles) {
  const Profile all = sum(std::vector(3, profile_of({app("aa")})), MergeSamples::kSumByStack);
  EXPECT_EQ(all.samples[0].value, std::vector<std::int64_t>{30});
}

TEST(Merger, MatchesFunctionsAcrossBuilds) {
  const Profile both = sum({profile_of({app("aa")}), profile_of({app("bb")})});
  EXPECT_EQ(both.locations.size(), 2U);
  EXPECT_EQ(both.functions.size(), 1U);
}

TEST(Merger, KeepsTwoProgramsOfOneNameApart) {
  const Profile two = profile_of({app("aa"), app("bb")});
  EXPECT_EQ(sum({two, two}).functions.size(), 2U);
}

TEST(Merger, KeepsOtherFunctionsAtOneAddressApart) {
  EXPECT_EQ(sum({profile_of({app("")}, "f"), profile_of({app("")}, "g")}).stacks.size(), 2U);
}

TEST(Merger, RefusesAMetricInTwoUnits) {
  Profile other = profile_of({app("aa")});
  other.samples[0].metric.unit = Unit::kBytes;
  EXPECT_THROW(sum({profile_of({app("aa")}), other}), Error);
}

}  // namespace
}  // namespace sonde::model
