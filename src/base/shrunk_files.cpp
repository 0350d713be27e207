#include "base/shrunk_files.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <mutex>
#include <optional>
#include <utility>

#include "base/error.h"

// The handler may allocate and lock: the signal comes from a read of a mapped file, in the thread
// that reads, and no such read happens within the allocator or under the lock here.

namespace sonde {
namespace {

std::mutex mutex;
std::vector<std::string> shrunk_paths;
struct sigaction former_action{};

struct MappedFile {
  std::uintptr_t end = 0;
  std::string path;
};

// The kernel's list also has the files that LLVM maps by itself, such as those of split DWARF.
std::optional<MappedFile> read_only_mapping_at(std::uintptr_t address) {
  std::ifstream maps("/proc/self/maps");
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  char dash = 0;
  std::string rights;
  std::string rest;
  while (maps >> std::hex >> start >> dash >> end >> rights && std::getline(maps, rest)) {
    if (start <= address && address < end && rights.starts_with("r--")) {
      return MappedFile{end, rest.substr(std::min(rest.find('/'), rest.size()))};
    }
  }
  return std::nullopt;
}

bool fill_with_zeros(char* address) {
  const std::lock_guard lock(mutex);
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const std::optional<MappedFile> file = read_only_mapping_at(number);
  if (!file) return false;
  if (file->path.empty()) return true;  // another thread has just filled it
  shrunk_paths.push_back(file->path);
  const std::size_t within_page = number % getpagesize();
  return mmap(address - within_page, file->end - number + within_page, PROT_READ,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

void on_bus_error(int signal, siginfo_t* info, void* /*context*/) {
  if (info->si_code == BUS_ADRERR && fill_with_zeros(static_cast<char*>(info->si_addr))) return;
  sigaction(signal, &former_action, nullptr);
  raise(signal);
}

}  // namespace

void survive_shrinking_files() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &former_action);
  });
}

std::vector<std::string> take_shrunk_files() {
  const std::lock_guard lock(mutex);
  return std::exchange(shrunk_paths, {});
}

void refuse_shrunk_files() {
  const std::vector<std::string> paths = take_shrunk_files();
  if (paths.empty()) return;
  throw Error("{} was cut short while sonde read it; try again once nothing writes to it",
              paths.front());
}

}  // namespace sonde
