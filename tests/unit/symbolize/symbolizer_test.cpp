#include "symbolize/symbolizer.h"

#include <dlfcn.h>
#include <elf.h>
#include <gmock/gmock.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "base/file.h"
#include "binary/binary.h"

namespace sonde::symbolize {
namespace {

using testing::HasSubstr;

struct Symbolized : testing::Test {
  ~Symbolized() override { unlink(copy.c_str()); }

  std::string name_at(const model::Module& module, std::uint64_t address) {
    const model::LocationId location = builder.location(builder.module(module), address);
    symbolizer.run(builder);
    return profile.functions[profile.frames_of(location).back().function].name;
  }

  // A module that only its size and time identify.
  model::Module copy_libc() const {
    std::ofstream(copy) << read_file(libc.dli_fname);
    const binary::Binary file(copy);
    return {.path = copy, .file_size = file.file_size(), .modified_ns = file.modified_ns()};
  }

  std::string warning() const {
    const auto& warnings = profile.runs[run].audit.warnings;
    return warnings.empty() ? "" : warnings.front().cause;
  }

  model::Profile profile;
  model::Builder builder{profile};
  model::RunId run = profile.runs.add({});
  Symbolizer symbolizer;
  std::string copy = testing::TempDir() + "libc-" + std::to_string(getpid());
  Dl_info libc = [] {
    Dl_info info{};
    dladdr(dlsym(RTLD_NEXT, "getpid"), &info);
    return info;
  }();
  std::uint64_t getpid_address =
      static_cast<char*>(libc.dli_saddr) - static_cast<char*>(libc.dli_fbase);
};

TEST_F(Symbolized, MarkersAndGeneratedCodeHaveNames) {
  const model::Module markers{.kind = model::ModuleKind::kMarkers};
  EXPECT_EQ(name_at(markers, static_cast<int>(model::Marker::kCutStack)), "[cut stack]");
  EXPECT_EQ(name_at(markers, static_cast<int>(model::Marker::kOmittedFrames)), "[omitted frames]");
  EXPECT_EQ(name_at(markers, static_cast<int>(model::Marker::kUnplaced)), "[unplaced]");
  EXPECT_EQ(name_at({.kind = model::ModuleKind::kGenerated}, 0x1000), "[generated code]");
  EXPECT_EQ(warning(), "");
}

TEST_F(Symbolized, AFileThatShrankUnderAnyReaderIsNamed) {
  copy_libc();
  const Mapping mapping = map_file(copy);
  ASSERT_EQ(truncate(copy.c_str(), 0), 0);
  EXPECT_EQ(mapping.bytes().find_first_not_of('\0'), std::string_view::npos);
  symbolizer.run(builder);
  EXPECT_THAT(warning(), HasSubstr(copy + " was cut short"));
}

TEST_F(Symbolized, TheVdsoIsReadFromItsImage) {
  const auto* start = reinterpret_cast<const char*>(getauxval(AT_SYSINFO_EHDR));
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(start);
  const std::string image(start, header->e_shoff + header->e_shnum * header->e_shentsize);
  void* vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const auto* entry = static_cast<const char*>(dlsym(vdso, "__vdso_clock_gettime"));
  EXPECT_THAT(name_at({.path = "[vdso]", .image = image}, entry - start),
              HasSubstr("clock_gettime"));
}

TEST_F(Symbolized, PrepareMayRunAtTheSameTime) {
  const model::Module module{.path = libc.dli_fname};
  const std::jthread background([&] { symbolizer.prepare(module); });
  EXPECT_EQ(name_at(module, getpid_address), "getpid");
}

TEST_F(Symbolized, AFileOfAnotherTimeIsNotUsed) {
  model::Module module = copy_libc();
  --module.modified_ns;
  EXPECT_THAT(name_at(module, getpid_address), HasSubstr("+0x"));
  EXPECT_THAT(warning(), HasSubstr("has changed"));
}

TEST_F(Symbolized, AFileThatWasPreparedOutlivesItsRemoval) {
  const model::Module module = copy_libc();
  symbolizer.prepare(module);
  unlink(copy.c_str());
  EXPECT_EQ(name_at(module, getpid_address), "getpid");
}

TEST_F(Symbolized, AFileThatWasOverwrittenSinceIsNotUsed) {
  const model::Module module = copy_libc();
  symbolizer.prepare(module);
  std::ofstream(copy) << "short";
  EXPECT_THAT(name_at(module, getpid_address), HasSubstr("+0x"));
  EXPECT_THAT(warning(), HasSubstr("has changed"));
}

}  // namespace
}  // namespace sonde::symbolize
