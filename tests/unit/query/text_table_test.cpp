#include "report/text_table.h"
#include "report/command_forms.h"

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

TEST(ShorterForms, LoseSharedWordsThenFoldersThenAllButTheRarestWords) {
  const auto forms = shorter_forms(
      {"cc -O2 -Ilib /src/a/x.c -g", "cc -O2 -Ilib /src/b/x.c -g", "cc -O2 /src/y.c -g"});
  EXPECT_EQ(forms.front(), (std::vector<std::string>{"... -Ilib /src/a/x.c ...",
                                                     "... -Ilib a/x.c ...", "... a/x.c ..."}));
  EXPECT_EQ(forms.back().back(), "... y.c ...");
}

TEST(ShorterForms, AreNoneWhereNoWordTellsACommandApart) {
  EXPECT_TRUE(shorter_forms({"make -j2", "make -j2"}).front().empty());
  EXPECT_TRUE(shorter_forms({"make", "make -C lib"}).front().empty());
  EXPECT_TRUE(shorter_forms({""}).front().empty());
}

}  // namespace
}  // namespace sonde::report
