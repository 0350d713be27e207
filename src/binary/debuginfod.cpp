#include "binary/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/search.h"

namespace sonde::binary {
namespace {

// Loaded on demand, since with curl it brings thirty libraries that would slow every start.
void* library() {
  static void* const handle = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
  return handle;
}

template <typename Function>
Function* function_named(const char* name) {
  return reinterpret_cast<Function*>(dlsym(library(), name));
}

// That a server lacks a file is normal. That it cannot be reached is worth saying, once.
void warn_of(int error) {
  static std::once_flag warned;
  if (error == ENOENT) return;
  std::call_once(warned, [&] {
    fmt::print(stderr, "sonde: debuginfod failed: {}; check DEBUGINFOD_URLS\n", errno_text(error));
  });
}

template <typename Find, typename... Rest>
std::optional<std::string> fetch(const char* find, const std::string& build_id, Rest... rest) {
  // The id becomes part of a URL and of a path.
  const bool is_hex =
      !build_id.empty() && build_id.find_first_not_of("0123456789abcdef") == build_id.npos;
  if (!search().debuginfod || !is_hex || !library()) return std::nullopt;
  const std::unique_ptr<debuginfod_client, decltype(&debuginfod_end)> client(
      function_named<decltype(debuginfod_begin)>("debuginfod_begin")(),
      function_named<decltype(debuginfod_end)>("debuginfod_end"));
  if (!client) return std::nullopt;

  constexpr int kIdIsHexText = 0;
  char* path = nullptr;
  const int result = function_named<Find>(find)(
      client.get(), reinterpret_cast<const unsigned char*>(build_id.c_str()), kIdIsHexText, rest...,
      &path);
  if (result < 0) {
    warn_of(-result);
    return std::nullopt;
  }
  const Descriptor file(result);
  return std::unique_ptr<char, decltype(&std::free)>(path, std::free).get();
}

}  // namespace

void require_debuginfod() {
  const char* servers = std::getenv(DEBUGINFOD_URLS_ENV_VAR);
  if (!servers || trim(servers).empty()) {
    throw Error("--debuginfod needs a server; set DEBUGINFOD_URLS to its address");
  }
  if (!library()) throw Error("--debuginfod needs its client library; install libdebuginfod1");
}

std::optional<std::string> fetch_debug_file(const std::string& build_id) {
  return fetch<decltype(debuginfod_find_debuginfo)>("debuginfod_find_debuginfo", build_id);
}

std::optional<std::string> fetch_executable(const std::string& build_id) {
  return fetch<decltype(debuginfod_find_executable)>("debuginfod_find_executable", build_id);
}

std::optional<std::string> fetch_source(const std::string& build_id, const std::string& path) {
  // The protocol knows only absolute paths.
  if (!path.starts_with('/')) return std::nullopt;
  return fetch<decltype(debuginfod_find_source)>("debuginfod_find_source", build_id, path.c_str());
}

}  // namespace sonde::binary
