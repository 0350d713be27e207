#include "import/load.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "binary/binary.h"
#include "model/builder.h"
#include "store/writer.h"

namespace sonde::import {
namespace {

TEST(Load, NamesTheAddressesOfARecordingThatIsStillGrowing) {
  const binary::Binary self("/proc/self/exe");
  model::Profile growing;
  model::Builder builder(growing);
  const model::ModuleId module = builder.module({.path = self.path(),
                                                 .build_id = self.layout().build_id,
                                                 .file_size = self.file_size(),
                                                 .modified_ns = self.modified_ns()});
  const model::LocationId location = builder.location(module, self.function_named("main")->address);
  const int file = memfd_create("recording", MFD_CLOEXEC);
  store::Writer writer{Descriptor(file), "memory"};
  writer.append(growing);

  const model::Profile loaded = load({"/proc/self/fd/" + std::to_string(file)});
  ASSERT_FALSE(loaded.frames_of(location).empty());
  EXPECT_EQ(loaded.functions[loaded.frames_of(location).back().function].name, "main");
}

}  // namespace
}  // namespace sonde::import
