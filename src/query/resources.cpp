#include "query/resources.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "query/library_code.h"
#include "query/names.h"

namespace sonde::query {
namespace {

bool is_rust_library(const model::Function& function, std::string_view file) {
  constexpr std::array kShims = {"__rust_", "__rdl_"};
  if (file.starts_with("/rustc/") || file.starts_with("/usr/src/rustc-")) return true;
  const std::vector<std::string_view> crates = crates_of(function);
  return (!crates.empty() && is_standard_crate(crates.front())) ||
         std::ranges::any_of(kShims,
                             [&](const char* shim) { return function.name.starts_with(shim); });
}

bool is_part_of_wine(const model::Module& module) {
  constexpr std::array kFolders = {"/x86_64-windows", "/x86_64-unix", "/i386-windows",
                                   "/i386-unix"};
  const std::string_view folder = std::string_view(module.path).substr(0, module.path.rfind('/'));
  return std::ranges::any_of(kFolders, [&](const char* end) { return folder.ends_with(end); });
}

// The C++ library is known by its names too, since much of it is compiled into the program.
bool is_of_native_library(const model::Profile& profile, const model::Function& function,
                          std::string_view file) {
  constexpr std::array kLibraries = {
      "libc",    "libstdc++", "libc++",      "libstdc++-6",  "libwinpthread-1",
      "msvcrt",  "ucrtbase",  "msvcp140",    "vcruntime140", "libpthread",
      "libgomp", "libomp",    "libgfortran", "libgcc_s",     "[vdso]"};
  constexpr std::array kPrefixes = {"std::",        "__gnu_cxx::", "__gthread",
                                    "operator new", "__cxa_",      "_Unwind_",
                                    "pthread_",     "_pthread_",   "__mingw_"};
  const model::Module& module = profile.modules[function.module];
  return std::ranges::count(kLibraries, module_stem(module)) > 0 || is_part_of_wine(module) ||
         file.starts_with("/usr/include/") || is_toolchain_source(file) ||
         is_rust_library(function, file) || std::ranges::any_of(kPrefixes, [&](const char* prefix) {
           return function.name.starts_with(prefix);
         });
}

}  // namespace

Layer layer_of(const model::Profile& profile, const model::Function& function) {
  const std::string_view file =
      function.file ? std::string_view(profile.files[function.file].path) : "";
  if (is_of_native_library(profile, function, file)) return Layer::kNativeLibrary;
  const bool is_of_runtime = function.language == model::Language::kJava
                                 ? has_library_name(function)
                                 : is_runtime_path(profile.modules[function.module].path);
  return is_of_runtime || is_generated_method(profile, function) ? Layer::kRuntime
                                                                 : Layer::kProgram;
}

std::vector<Layer> layers_of_functions(const model::Profile& profile) {
  std::vector<Layer> layers;
  for (const model::Function& function : profile.functions)
    layers.push_back(layer_of(profile, function));
  return layers;
}

Table<model::FunctionId, model::StackId> callers_outside_libraries(const model::Profile& profile) {
  const std::vector<Layer> layers = layers_of_functions(profile);
  Table<model::FunctionId, model::StackId> callers;
  for (const model::Stack& stack : profile.stacks) {
    model::FunctionId caller = stack.caller ? callers[stack.caller] : model::FunctionId();
    for (const model::Frame& frame : profile.frames_of(stack.location) | std::views::reverse) {
      if (!caller || layers[frame.function.index()] <= layers[caller.index()])
        caller = frame.function;
    }
    callers.add(caller);
  }
  return callers;
}

ResourceCosts resource_costs(const model::Profile& profile,
                             const std::vector<std::string>& metrics) {
  const Table<model::FunctionId, model::StackId> callers = callers_outside_libraries(profile);
  ResourceCosts costs{.total = Sums(metrics.size())};
  for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
    for (const model::SampleTable* table : profile.tables_of(metrics[metric])) {
      for (std::size_t row = 0; row < table->size(); ++row) {
        const model::Sample sample = (*table)[row];
        const auto add_to = [&](Sums& sums) {
          sums.resize(metrics.size());
          sums[metric] += sample.value;
        };
        const model::FunctionId caller = callers[sample.stack];
        add_to(costs.total);
        add_to(costs.by_caller[caller]);
        if (!sample.resource) continue;
        ResourceCosts::OfResource& resource = costs.by_resource[sample.resource];
        add_to(resource.sums);
        add_to(resource.by_caller[caller]);
      }
    }
  }
  return costs;
}

std::string_view kind_name(model::ResourceKind kind) {
  constexpr std::array<std::string_view, 12> kNames = {
      "block",     "mapping", "mutex", "rwlock", "semaphore", "barrier",
      "condition", "join",    "file",  "socket", "pipe",      "java-object"};
  const auto index = static_cast<std::size_t>(kind);
  return index < kNames.size() ? kNames[index] : "unknown";
}

}  // namespace sonde::query
