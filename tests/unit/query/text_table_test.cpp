#include "report/text_table.h"

#include <gtest/gtest.h>

namespace sonde::report {
namespace {

TEST(Fit, AModuleLosesItsVersionFirst) {
  EXPECT_EQ(fit("libstdc++.so.6.0.30", Kind::kModule, 19), "libstdc++.so.6.0.30");
  EXPECT_EQ(fit("libstdc++.so.6.0.30", Kind::kModule, 15), "libstdc++.so.6");
  EXPECT_EQ(fit("libstdc++.so.6.0.30", Kind::kModule, 12), "libstdc++.so");
  EXPECT_EQ(fit("libstdc++.so.6.0.30", Kind::kModule, 8), "libst...");
}

TEST(Fit, AnEllipsisNeverHasFourDots) {
  EXPECT_EQ(fit("_json.cpython-311.so", Kind::kModule, 9), "_json...");
  EXPECT_EQ(fit("services.exe --start", Kind::kText, 12), "services...");
}

}  // namespace
}  // namespace sonde::report
