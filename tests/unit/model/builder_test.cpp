#include "model/builder.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace sonde::model {
namespace {

TEST(Builder, FindsRowsThatAnEarlierBuilderAdded) {
  Profile profile;
  const auto add_chain = [&] {
    Builder builder(profile);
    const ModuleId module = builder.module({.path = "/bin/app"});
    StackId stack;
    for (int depth = 0; depth < 1000; ++depth) {
      stack = builder.stack(stack, builder.location(module, depth % 7));
    }
    return stack;
  };
  const StackId first = add_chain();
  EXPECT_EQ(add_chain(), first);
  EXPECT_EQ(profile.stacks.size(), 1000U);
  EXPECT_EQ(profile.locations.size(), 7U);
}

TEST(Builder, KeepsRebuiltModulesApart) {
  Profile profile;
  Builder builder(profile);
  EXPECT_NE(builder.module({.path = "/bin/app", .build_id = "aa"}),
            builder.module({.path = "/bin/app", .build_id = "bb"}));
  EXPECT_NE(builder.module({.path = "/bin/app", .modified_ns = 1}),
            builder.module({.path = "/bin/app", .modified_ns = 2}));
}

TEST(Builder, GivesAnInlinedFunctionItsBodyLater) {
  Profile profile;
  Builder builder(profile);
  Function function{.name = "f", .signature = "f()", .module = builder.module({.path = "app"})};
  const FunctionId inlined = builder.function(function);
  function.size = 16;
  EXPECT_EQ(builder.function(function), inlined);
  EXPECT_EQ(profile.functions[inlined].size, 16U);
}

TEST(Validate, RefusesAStackThatCallsItself) {
  Profile profile;
  const LocationId location = Builder(profile).marker(Marker::kCutStack);
  profile.stacks.add({StackId(0), location});
  EXPECT_THROW(validate(profile), Error);
}

}  // namespace
}  // namespace sonde::model
