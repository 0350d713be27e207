#include "report/missing_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "query/cargo.h"
#include "query/library_code.h"
#include "query/own_code.h"
#include "symbolize/module_cache.h"

namespace sonde::report {
namespace {

constexpr auto kMarkerMeanings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"[cut stack]", "It stands for the outer frames of stacks whose walk ended early."},
    {"[omitted frames]", "It stands for the middle of a very deep stack."},
    {"[unplaced]", "It stands for time that was measured, but that no sample could place."},
    {"[process start-up]", "It stands for exec and dynamic loading, before sampling can begin."},
    {"[tracing]",
     "It stands for sonde's own work in tracing a call, which an untraced run does not have."},
    {"[waiting for a CPU]", "It stands for elapsed time in which the thread could have run."},
    {"[unknown holder]", "It stands for whoever held a lock, where sonde did not see its release."},
    {query::kOtherCode, "It stands for the stacks that hold none of your code."},
});

bool was_unreadable(const model::Profile& profile, const model::Module& module) {
  return std::ranges::any_of(profile.runs, [&](const model::Run& run) {
    return std::ranges::any_of(run.audit.warnings, [&](const model::Warning& warning) {
      return symbolize::is_warning_of(module, warning);
    });
  });
}

}  // namespace

std::string_view meaning_of_marker(const model::Profile& profile, model::FunctionId function) {
  if (!query::is_marker(profile, function)) return "";
  for (const auto& [name, meaning] : kMarkerMeanings) {
    if (name == profile.functions[function].name) return meaning;
  }
  return "It is a frame of sonde's own, and stands for no code.";
}

std::optional<std::string> explain_missing_lines(const model::Profile& profile,
                                                 model::FunctionId function) {
  if (query::is_marker(profile, function)) return std::string(meaning_of_marker(profile, function));
  const model::Module& module = profile.modules[profile.functions[function].module];
  if (module.kind == model::ModuleKind::kGenerated)
    return "It was generated while the program ran, and its runtime gave no lines for it.";
  if (module.kind != model::ModuleKind::kFile || module.path.empty() ||
      module.addresses == model::AddressKind::kFileOffset)
    return "The profile holds none for it, and no addresses to look them up by.";
  if (module.path.starts_with('[') || module.path.starts_with("linux-"))
    return "It is part of the kernel.";
  if (was_unreadable(profile, module)) {
    return fmt::format(
        "{} was missing or had changed when sonde read it. Give --symbol-path for a folder with "
        "the file that ran.",
        module.path);
  }
  if (query::is_system_path(module.path)) {
    return fmt::format(
        "Install the debug package of {} and record again, or give --debuginfod or --symbol-path.",
        module.path);
  }
  if (const std::string_view option = query::debug_option_for(module.path); option != "-g")
    return fmt::format("Build it with {} and record again.", option);
  return std::nullopt;
}

}  // namespace sonde::report
