#include "query/library_code.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace sonde::query {
namespace {

// These are patterns in which * matches slashes too.
constexpr std::array kSystemPaths = {"/bin/*",
                                     "/sbin/*",
                                     "/lib/*",
                                     "/lib32/*",
                                     "/lib64/*",
                                     "/usr/bin/*",
                                     "/usr/sbin/*",
                                     "/usr/lib*",
                                     "/usr/include/*",
                                     "/usr/share/*",
                                     "/usr/games/*",
                                     "/usr/local/lib*",
                                     "/usr/local/include/*",
                                     "/usr/local/cuda*",
                                     "/usr/*-linux-gnu*",
                                     "/usr/*-mingw32/*",
                                     "/usr/src/rustc-*",
                                     "/nix/store/*",
                                     "/snap/*",
                                     "/opt/rh/*",
                                     "/opt/intel/*"};
constexpr std::array kPackagePaths = {
    // C and C++
    "*/include/c++/*", "*/lib/gcc/*", "*/libexec/gcc/*", "*/lib/clang/*", "*/usr/include/*",
    "*/_deps/*", "*/.conan*", "*/vcpkg_installed/*", "*/vcpkg/installed/*", "*/opt/spack/*",
    "*/third_party/*", "*/third-party/*", "*/vendor/*", "*/drive_c/windows/*", "*/wine/*-windows/*",
    "*/wine/*-unix/*", "*/sonde.h",
    // Rust
    "/rustc/*", "/rust/deps/*", "*/.rustup/*", "*/rustlib/*", "*/registry/src/*",
    "*/git/checkouts/*", "*/library/std/src/*", "*/library/core/src/*", "*/library/alloc/src/*",
    // Go
    "*/pkg/mod/*", "*@v[0-9]*.[0-9]*.[0-9]*/*",
    // Python
    "*/site-packages/*", "*/dist-packages/*", "*/lib/python[23].*", "*/lib64/python[23].*",
    // JavaScript and Java
    "*/node_modules/*", "/node:*", "*/.m2/*", "*/.gradle/*"};

constexpr std::array kRuntimeLibraries = {
    "libc[.-]*",       "libm[.-]*",      "libmvec.*",     "ld-*",
    "libpthread[.-]*", "libdl[.-]*",     "libstdc++.*",   "libc++*",
    "libgcc_s.*",      "libgfortran.*",  "libgomp[.-]*",  "libomp.*",
    "libiomp5.*",      "lib[at]san.*",   "libjemalloc.*", "libtcmalloc*",
    "libmimalloc*",    "libpython[23]*", "libjvm.*",      "libnode.*",
    "libstd-*",        "libsonde*",      "[[]*"};
constexpr std::array kInterpreters = {"python", "python[23]*", "pypy*", "java", "node", "nodejs"};

constexpr std::array kLibraryNames = {
    // C and C++
    "__*", "std::*", "operator new*", "operator delete*", "*@plt", "_start", "_init", "_fini",
    "_IO_*", "_int_*", "_dl_*", "_Unwind_*", "start_thread", "clone", "clone3", "malloc", "calloc",
    "realloc", "free", "memcpy", "memmove", "memset",
    // sonde.h
    "sonde_request", "sonde_mark", "sonde_label", "sonde_ignore_label", "sonde_pause",
    "sonde_resume",
    // What perf script prints for an address in no module
    "[[]unknown]",
    // Java
    "java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*", "kotlin.*", "scala.*"};
constexpr std::array kStubNames = {"[[]*",     "Interpreter", "*[Ss]tub*",         "*Blob*",
                                   "I2C/C2I*", "Builtin:*",   "BytecodeHandler:*", "RegExp*"};

bool matches_any(std::span<const char* const> patterns, const std::string& text) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return fnmatch(pattern, text.c_str(), 0) == 0; });
}

// `a` in `a::Type<T>` or `&mut a::Type`; empty for a type such as `usize`.
std::string_view leading_crate(std::string_view path) {
  const std::size_t end = path.find("::");
  if (end == path.npos) return {};
  return path.substr(0, end).substr(path.substr(0, end).find_last_of("<&([ ") + 1);
}

}  // namespace

bool is_system_path(const std::string& path) { return matches_any(kSystemPaths, path); }

bool is_package_path(const std::string& path) {
  // Python's name for code that has no file. Libraries make such code, unless the user typed it.
  constexpr std::array kTyped = {"<stdin*", "<string>", "<*python-input-*"};
  if (path.starts_with('<') && path.ends_with('>')) return !matches_any(kTyped, path);
  return is_toolchain_source(path) ||
         matches_any(kPackagePaths, path.starts_with('/') ? path : '/' + path);
}

bool is_toolchain_source(std::string_view path) {
  constexpr std::array kFolders = {"/libgcc/", "/libstdc++-v3/", "/mingw-w64-crt/",
                                   "/winpthreads/"};
  return std::ranges::any_of(kFolders,
                             [&](const char* folder) { return path.find(folder) != path.npos; });
}

bool is_runtime_path(const std::string& path) {
  constexpr std::array kPackages = {"*/site-packages/*", "*/dist-packages/*"};
  constexpr std::array kRuntimes = {
      "*/lib*/python[23].*", "<frozen *",    "*/libpython[23]*", "*/libjvm.so", "*/libjli.so",
      "*/libjava.so",        "*/libnio.so",  "*/libnet.so",      "node:*",      "*/libnode.*",
      "*/libuv.*",           "[[]JVM code]", "[[]V8 code]"};
  return !matches_any(kPackages, path) &&
         (matches_any(kRuntimes, path) || matches_any(kInterpreters, std::string(base_name(path))));
}

bool is_runtime_library(const model::Module& module) {
  return matches_any(kRuntimeLibraries, module.name());
}

bool loads_libc(const model::Profile& profile) {
  return std::ranges::any_of(profile.modules, [](const model::Module& module) {
    return is_runtime_library(module) && !module.path.starts_with('[');
  });
}

bool is_interpreter(const model::Module& module) {
  return matches_any(kInterpreters, module.name());
}

bool is_launcher(const model::Module& module) {
  constexpr std::array kLaunchers = {"env",  "sh",      "dash",   "bash",    "nice",
                                     "time", "timeout", "setsid", "taskset", "nohup"};
  return matches_any(kLaunchers, module.name());
}

bool has_library_name(const model::Function& function) {
  return matches_any(kLibraryNames, function.name);
}

bool is_generated_method(const model::Profile& profile, const model::Function& function) {
  return function.file && profile.files[function.file].path == "<string>" &&
         function.name.starts_with("__");
}

bool has_stub_name(const model::Function& function) {
  return function.name.find('.') == function.name.npos && matches_any(kStubNames, function.name);
}

std::vector<std::string_view> crates_of(const model::Function& function) {
  // Only Rust's names come without parameters from a mangled symbol.
  const bool is_mangled = function.symbol.starts_with("_ZN") || function.symbol.starts_with("_R");
  if (!is_mangled || function.signature != function.name) return {};
  const std::string_view name = function.name;
  const std::size_t trait = name.starts_with('<') ? name.find(" as ") : name.npos;
  std::vector<std::string_view> crates = {leading_crate(name.substr(0, trait))};
  if (trait != name.npos) crates.push_back(leading_crate(name.substr(trait)));
  std::erase(crates, "");
  return crates;
}

bool is_standard_crate(std::string_view crate) {
  constexpr std::array kCrates = {"std",    "core", "alloc", "hashbrown", "compiler_builtins",
                                  "__rustc"};
  return std::ranges::count(kCrates, crate) > 0;
}

}  // namespace sonde::query
