#include "query/audit.h"

#include <gmock/gmock.h>

#include "query/sample_profile.h"

namespace sonde::query {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::int64_t kMs = 1'000'000;

auto warns_of(const std::string& words) { return Field(&model::Warning::cause, HasSubstr(words)); }

TEST(Audit, IsQuietOnAGoodRun) {
  SampleProfile sample;
  sample.facts().kernel_cpu_ns = 1000 * kMs;
  sample.add({"main"}, kMs, 900);
  sample.add({"main"}, kMs, 80, model::system_metric());
  const Audit audit = audit_of(sample.profile);
  EXPECT_EQ(audit.explained_percent(), 98);
  EXPECT_EQ(audit.whole_stacks_percent(), 100);
  EXPECT_THAT(audit.warnings(), IsEmpty());
}

TEST(Audit, DoesNotCountUnplacedTimeAsExplained) {
  SampleProfile sample;
  sample.facts().kernel_cpu_ns = 1000 * kMs;
  sample.add({"main"}, kMs, 250);
  sample.add({"[unplaced]"}, 750 * kMs);
  const Audit audit = audit_of(sample.profile);
  EXPECT_EQ(audit.explained_percent(), 25);
  EXPECT_THAT(audit.warnings(), ElementsAre(warns_of("the kernel counted 1.000 s")));
}

TEST(Audit, NamesTheModuleWhereStacksAreCut) {
  SampleProfile sample;
  sample.facts().kernel_cpu_ns = 100 * kMs;
  sample.add({"main", "f"}, kMs, 80);
  sample.add({"[cut stack]", "f"}, kMs, 20);
  const Audit audit = audit_of(sample.profile);
  EXPECT_EQ(audit.whole_stacks_percent(), 80);
  EXPECT_THAT(audit.warnings(), ElementsAre(warns_of("most often in app")));
}

TEST(Audit, RaisesNoAlarmOnAShortRun) {
  SampleProfile sample;
  sample.facts().kernel_cpu_ns = 8 * kMs;
  sample.add({"[cut stack]", "_dl_start"}, kMs);
  EXPECT_TRUE(audit_of(sample.profile).too_short_to_judge());
  EXPECT_THAT(audit_of(sample.profile).warnings(), IsEmpty());
}

TEST(Audit, SumsRunsAndSaysEachThingOnce) {
  SampleProfile sample;
  sample.facts() = {.lost_samples = 50,
                    .missed_processes = {{7, "tool", {"It is static.", "Link it."}}},
                    .warnings = {{"Cut short.", ""}}};
  sample.add({"main"}, kMs, 50);
  Audit audit;
  for (int run = 0; run < 5; ++run) audit.add(sample.profile);
  EXPECT_THAT(audit.warnings(),
              ElementsAre(warns_of("Cut short."), warns_of("and 2 more were not profiled"),
                          warns_of("50.0% of the samples were lost")));
}

}  // namespace
}  // namespace sonde::query
