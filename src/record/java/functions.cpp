#include "record/java/functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <system_error>
#include <vector>

#include "model/java_names.h"
#include "record/mapped_file.h"

namespace sonde::record::java {
namespace {

namespace fs = std::filesystem;
namespace hotspot = runtime::hotspot;

// Where custom puts sources, which Maven and Gradle keep. Their modules lie one level down.
std::vector<fs::path> find_source_roots(const fs::path& folder) {
  constexpr std::array kRoots = {"src/main/java", "src/test/java", "src/main/kotlin"};
  constexpr std::size_t kMostModules = 1000;
  std::error_code error;
  std::vector<fs::path> modules;
  for (fs::directory_iterator entry(folder, error), end;
       entry != end && modules.size() < kMostModules; entry.increment(error)) {
    if (entry->is_directory(error)) modules.push_back(entry->path());
  }
  std::ranges::sort(modules);
  modules.insert(modules.begin(), folder);
  std::vector<fs::path> roots = {folder, folder / "src"};
  for (const fs::path& module : modules) {
    for (const char* root : kRoots) {
      if (fs::is_directory(module / root, error)) roots.push_back(module / root);
    }
  }
  return roots;
}

// A JVM has thousands of methods in use, and a project may have hundreds of roots.
const std::vector<fs::path>& folders_of_package(const fs::path& folder, std::string_view package) {
  struct Project {
    fs::path folder;
    std::vector<fs::path> roots;
    std::map<std::string, std::vector<fs::path>> packages;
  };
  thread_local Project latest;
  if (latest.folder != folder) latest = {folder, find_source_roots(folder)};
  const auto [entry, is_new] = latest.packages.try_emplace(std::string(package));
  if (!is_new) return entry->second;
  for (const fs::path& root : latest.roots) {
    if (std::error_code error; fs::is_directory(root / package, error))
      entry->second.push_back(root / package);
  }
  return entry->second;
}

// A class file names its source without a folder.
model::Module describe_source(const hotspot::MethodText& method, std::uint32_t pid) {
  const std::string_view package = method.class_name.substr(0, method.class_name.rfind('/') + 1);
  model::Module source = {.kind = model::ModuleKind::kScript,
                          .path = fmt::format("{}{}", package, method.source_file)};
  std::error_code gone;
  const fs::path folder = fs::read_symlink(fmt::format("/proc/{}/cwd", pid), gone);
  if (gone || source.path.find("..") != std::string::npos) return source;
  std::vector<fs::path> places = folders_of_package(folder, package);
  // As after `javac -d . Main.java`.
  if (fs::exists(folder / fmt::format("{}.class", method.class_name), gone))
    places.push_back(folder);
  for (const fs::path& place : places) {
    if (set_module_file(source, place / method.source_file)) break;
  }
  return source;
}

model::FunctionId add_machine_code(const std::string& name, const std::string& signature,
                                   ingest::CodeTables& code) {
  const model::Module module = {.kind = model::ModuleKind::kScript, .path = model::kJvmCodeModule};
  return code.function({.name = name, .signature = signature, .module = code.module(module)});
}

}  // namespace

void define_method(std::uint64_t number, const hotspot::MethodText& method, std::uint32_t pid,
                   ingest::FrameDecoder& frames, ingest::CodeTables& code) {
  if (frames.knows_function(number)) return;
  if (method.class_name.empty()) {
    const std::string name(method.name);
    return frames.define_function(number, add_machine_code(name, name, code));
  }
  const std::string name =
      fmt::format("{}.{}", model::java::class_name_of(method.class_name), method.name);
  model::Function function = {.name = name,
                              .signature = name + model::java::parameters_of(method.descriptor),
                              .line = method.first_line,
                              .language = model::Language::kJava};
  if (method.source_file.empty() || method.source_file.find('/') != std::string_view::npos) {
    function.module = code.module({.kind = model::ModuleKind::kScript, .path = "[Java]"});
  } else {
    const model::Module source = describe_source(method, pid);
    function.module = code.module(source);
    function.file = code.file({source.path});
  }
  frames.define_function(number, code.function(function));
  frames.define_function(
      runtime::compiled_form_of(number),
      add_machine_code(name + " [compiled]", function.signature + " [compiled]", code));
}

}  // namespace sonde::record::java
