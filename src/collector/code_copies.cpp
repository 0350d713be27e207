#include "collector/code_copies.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <span>

#include "collector/kernel.h"
#include "collector/modules.h"
#include "collector/session.h"

namespace sonde::collector {
namespace {

// A place is free while its size is zero.
struct Place {
  std::atomic<std::uintptr_t> size;
  std::atomic<std::uintptr_t> start;
  std::atomic<std::uintptr_t> original;
};

constexpr std::size_t kMaxCopies = 256;
Place places[kMaxCopies];
std::atomic<std::size_t> places_used;

std::span<Place> used_places() { return {places, places_used.load(std::memory_order_relaxed)}; }

void add(const CodeCopy& copy) {
  constexpr std::uintptr_t kClaimed = 1;
  for (std::size_t index = 0; index < kMaxCopies; ++index) {
    std::uintptr_t none = 0;
    if (!places[index].size.compare_exchange_strong(none, kClaimed)) continue;
    places[index].start = copy.start;
    places[index].original = copy.original;
    places[index].size = copy.size;
    for (std::size_t used = places_used; used <= index;) {
      if (places_used.compare_exchange_weak(used, index + 1)) break;
    }
    return;
  }
}

bool is_same_file(int descriptor, const char* path) {
  struct statx mapped{};
  struct statx named{};
  return kernel(SYS_statx, descriptor, "", AT_EMPTY_PATH, STATX_INO, &mapped) == 0 &&
         kernel(SYS_statx, AT_FDCWD, path, 0, STATX_INO, &named) == 0 &&
         mapped.stx_ino == named.stx_ino && mapped.stx_dev_major == named.stx_dev_major &&
         mapped.stx_dev_minor == named.stx_dev_minor;
}

[[gnu::noinline]] void look_for_original(std::uintptr_t start, std::size_t size, int descriptor,
                                         std::uint64_t offset) {
  for (const ModuleFile& module : permanent_files()) {
    for (const auto& segment : module.image.segments) {
      const std::uint64_t first = std::max<std::uint64_t>(offset, segment.p_offset);
      const std::uint64_t end =
          std::min<std::uint64_t>(offset + size, segment.p_offset + segment.p_filesz);
      if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || first >= end ||
          !is_same_file(descriptor, module.path)) {
        continue;
      }
      const auto into_segment = static_cast<std::uintptr_t>(first - segment.p_offset);
      add({start + static_cast<std::uintptr_t>(first - offset),
           static_cast<std::uintptr_t>(end - first),
           module.image.bias + segment.p_vaddr + into_segment});
    }
  }
}

}  // namespace

void update_code_copies(const void* address, std::size_t size, int protection, int descriptor,
                        std::uint64_t offset) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  // Other code can come to a copy's addresses only by a new mapping, so munmap needs no hook.
  for (Place& place : used_places()) {
    if (place.start < start + size && start < place.start + place.size) place.size = 0;
  }
  if ((protection & PROT_EXEC) && descriptor >= 0 && is_recording())
    look_for_original(start, size, descriptor, offset);
}

bool find_code_copy(std::uintptr_t address, CodeCopy& copy) {
  return std::ranges::any_of(used_places(), [&](const Place& place) {
    copy = {place.start, place.size, place.original};
    return address - copy.start < copy.size;
  });
}

}  // namespace sonde::collector
