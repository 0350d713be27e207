#include "base/shrunk_files.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <list>
#include <mutex>

#include "base/error.h"

namespace sonde {
namespace {

struct Watched {
  std::string_view bytes;  // empty once it is unmapped
  std::string path;
  bool has_shrunk = false;
};

// The handler may take the lock: the signal comes from a read of a mapping, in the thread that
// reads, and none is read under the lock.
struct Watch {
  std::mutex mutex;
  std::list<Watched> files;
  struct sigaction former{};
};

Watch& watch() {
  static auto* const instance = new Watch;  // outlives every static Mapping
  return *instance;
}

// Runs in the signal handler.
bool fill_with_zeros(char* address) {
  const std::lock_guard lock(watch().mutex);
  for (Watched& file : watch().files) {
    if (address < file.bytes.begin() || address >= file.bytes.end()) continue;
    file.has_shrunk = true;
    char* page = address - reinterpret_cast<std::uintptr_t>(address) % getpagesize();
    return mmap(page, file.bytes.end() - page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                -1, 0) != MAP_FAILED;
  }
  return false;
}

void on_bus_error(int signal, siginfo_t* info, void* /*context*/) {
  if (info->si_code == BUS_ADRERR && fill_with_zeros(static_cast<char*>(info->si_addr))) return;
  sigaction(signal, &watch().former, nullptr);
  raise(signal);
}

void catch_bus_errors() {
  struct sigaction action{};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, &watch().former);
}

void drop_finished_files() {
  watch().files.remove_if(
      [](const Watched& file) { return file.bytes.empty() && !file.has_shrunk; });
}

}  // namespace

void watch_mapping(std::string_view bytes, const std::string& path) {
  static std::once_flag caught;
  std::call_once(caught, catch_bus_errors);
  const std::lock_guard lock(watch().mutex);
  watch().files.push_back({bytes, path});
}

void forget_mapping(const char* start) {
  const std::lock_guard lock(watch().mutex);
  for (Watched& file : watch().files) {
    if (file.bytes.data() == start) file.bytes = {};
  }
  drop_finished_files();
}

std::vector<std::string> take_shrunk_files() {
  const std::lock_guard lock(watch().mutex);
  std::vector<std::string> paths;
  for (Watched& file : watch().files) {
    if (std::exchange(file.has_shrunk, false)) paths.push_back(file.path);
  }
  drop_finished_files();
  return paths;
}

void refuse_shrunk_files() {
  const std::vector<std::string> paths = take_shrunk_files();
  if (paths.empty()) return;
  throw Error("{} was cut short while sonde read it; try again once nothing writes to it",
              paths.front());
}

}  // namespace sonde
