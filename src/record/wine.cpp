#include "record/wine.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/words.h"
#include "binary/binary.h"
#include "inject/wine.h"

namespace sonde::record {
namespace {

// Wine starts its own programs by their whole Windows path. One that the user names, as in
// `wine explorer`, is no service.
bool is_service(const model::Process& process) {
  static constexpr auto kServices = std::to_array<std::string_view>(
      {"conhost.exe", "explorer.exe", "plugplay.exe", "rpcss.exe", "services.exe", "svchost.exe",
       "wineboot.exe", "winedevice.exe", "winemenubuilder.exe"});
  const std::vector<std::string>& command = process.command;
  if (!lower_case(command[1]).starts_with("c:\\windows\\")) return false;
  const std::string name = lower_case(process.name);
  const bool sets_up_prefix =
      name == "rundll32.exe" && command.size() > 2 && command[2].starts_with("setupapi");
  return sets_up_prefix || std::ranges::count(kServices, name) > 0;
}

}  // namespace

void recognise_wine(model::Process& process) {
  if (process.name.starts_with("wineserver")) process.role = model::ProcessRole::kWineService;
  if (process.command.size() < 2 || !inject::is_wine_loader(process.command[0])) return;
  std::string_view program = process.command[1];
  if (program.starts_with('-')) return;
  program.remove_prefix(program.find_last_of("/\\") + 1);
  if (program.ends_with(".exe.so")) program.remove_suffix(std::string_view(".so").size());
  process.name = program;
  if (is_service(process)) process.role = model::ProcessRole::kWineService;
}

std::uint64_t read_pe_identity(model::Module& module) {
  try {
    const binary::Binary file(module.path);
    module.build_id = file.layout().build_id;
    return file.layout().image_base;
  } catch (const Error&) {
    return 0;  // the symbolizer will say why
  }
}

}  // namespace sonde::record
