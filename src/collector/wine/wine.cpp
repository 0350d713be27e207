#include "collector/wine/wine.h"

#include <elf.h>
#include <fcntl.h>

#include "collector/kernel.h"
#include "inject/environment.h"
#include "inject/program.h"
#include "inject/wine.h"
#include "unwind/pe/image.h"

namespace sonde::collector::wine {
namespace {

// The program may change its environment later.
char prefix[PATH_MAX];

void find_prefix(char** environment) {
  inject::Text text(prefix, sizeof prefix);
  if (const char* chosen = inject::find_variable(environment, "WINEPREFIX")) {
    text << chosen;
  } else if (const char* home = inject::find_variable(environment, "HOME")) {
    text << home << "/.wine";
  }
}

long open_program(std::string_view name, std::string_view extension) {
  char memory[PATH_MAX];
  inject::Text path(memory, sizeof memory);
  if (name.size() > 2 && name[1] == ':') {
    write_drive(name[0], path);
    name.remove_prefix(2);
  }
  for (const char letter : name) path << (letter == '\\' ? '/' : letter);
  return kernel(SYS_openat, AT_FDCWD, (path << extension).c_str(),
                O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

enum class Width : std::uint8_t { kUnknown, kNarrow, kWide };

// Of a PE file or a Winelib program.
Width width_of_program(const char* name) {
  constexpr std::string_view kI386Header("PE\0\0\x4c\x01", 6);
  constexpr std::string_view kAmd64Header("PE\0\0\x64\x86", 6);
  long file = open_program(name, "");
  if (is_failure(file)) file = open_program(name, ".exe");
  if (is_failure(file)) return Width::kUnknown;
  char identity[EI_NIDENT] = {};
  std::uint32_t start = 0;
  char header[kI386Header.size()] = {};
  kernel(SYS_pread64, file, identity, sizeof identity, 0, 0);
  kernel(SYS_pread64, file, &start, sizeof start, unwind::pe::kHeaderOffsetField, 0);
  kernel(SYS_pread64, file, header, sizeof header, start, 0);
  kernel(SYS_close, file);
  if (std::string_view(identity, SELFMAG) == ELFMAG)
    return identity[EI_CLASS] == ELFCLASS64 ? Width::kWide : Width::kNarrow;
  const std::string_view found(header, sizeof header);
  return found == kI386Header    ? Width::kNarrow
         : found == kAmd64Header ? Width::kWide
                                 : Width::kUnknown;
}

// Each of the two loaders passes a program of the other width on.
bool has_32_bit_loader(std::string_view own_loader) {
  constexpr std::string_view kWideSuffix = "64";
  if (!own_loader.ends_with(kWideSuffix)) return false;
  own_loader.remove_suffix(kWideSuffix.size());
  char memory[PATH_MAX];
  inject::Text path(memory, sizeof memory);
  return inject::is_elf((path << own_loader).c_str());
}

}  // namespace

void detect(char** arguments, char** environment) {
  if (!arguments[0] || !arguments[1] || !inject::is_wine_loader(arguments[0])) return;
  find_prefix(environment);
  const bool is_wide = wire::kOwnAbi != wire::Abi::kI386;
  const Width width = width_of_program(arguments[1]);
  if (is_wide && width == Width::kNarrow && !has_32_bit_loader(arguments[0])) {
    presence = Presence::kWow64;
  } else if (kIsPossible) {
    presence = Presence::kSupported;
    is_starter = width == (is_wide ? Width::kNarrow : Width::kWide);
  }
}

void write_drive(char letter, inject::Text& path) {
  path << prefix << "/dosdevices/" << inject::to_lower(letter) << ':';
}

}  // namespace sonde::collector::wine
