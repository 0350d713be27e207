#include "collector/memory_locks.h"

#include <sys/resource.h>

#include "collector/elf_image.h"
#include "collector/own_memory.h"
#include "collector/proc_lines.h"
#include "collector/session.h"
#include "inject/text.h"

namespace sonde::collector {
namespace {

void note_own_library() {
  const ElfImage image = ElfImage::at(reinterpret_cast<std::uintptr_t>(__ehdr_start));
  if (first_own_part({image.start(), image.end()}).start == image.end())
    note_own_memory(__ehdr_start, image.end() - image.start());
}

// Calls `take(start, size, is_own)` for each part of the address space that the kernel counts.
template <typename Take>
bool for_each_mapped_part(Take take) {
  return read_proc_lines("/proc/thread-self/maps", [&](std::string_view line) {
    if (line.ends_with("[vsyscall]")) return true;
    AddressRange rest;
    rest.start = value_of_digits(inject::take_until(line, "-"), 16);
    rest.end = value_of_digits(inject::take_until(line, " "), 16);
    while (rest.start < rest.end) {
      const AddressRange own = first_own_part(rest);
      if (own.start > rest.start) take(rest.start, own.start - rest.start, false);
      if (own.end > own.start) take(own.start, own.end - own.start, true);
      rest.start = own.end;
    }
    return true;
  });
}

long lock_present_mappings(int flags) {
  note_own_library();
  std::uint64_t total = 0;
  const bool is_known = for_each_mapped_part(
      [&](std::uintptr_t /*start*/, std::size_t size, bool is_own) { total += is_own ? 0 : size; });
  if (!is_known) return kernel(SYS_mlockall, flags);

  rlimit64 limit{};
  kernel(SYS_prlimit64, 0, RLIMIT_MEMLOCK, nullptr, &limit);
  if (total > limit.rlim_cur) {
    // The kernel refuses this as it would the program's call, unless the program is privileged.
    const long result = kernel(SYS_mlockall, MCL_CURRENT | MCL_ONFAULT);
    if (result != 0) return result;
  } else if (is_future_locking() && !(flags & MCL_FUTURE)) {
    kernel(SYS_munlockall);
  }
  // Like mlockall, this ignores pages that cannot be brought in.
  for_each_mapped_part([&](std::uintptr_t start, std::size_t size, bool is_own) {
    if (is_own) {
      kernel(SYS_munlock, start, size);
    } else {
      kernel(SYS_mlock2, start, size, flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
    }
  });
  return flags & MCL_FUTURE ? kernel(SYS_mlockall, flags & ~MCL_CURRENT) : 0;
}

}  // namespace

long lock_all_memory(int flags) {
  const bool locks_present =
      !session.is_sandboxed && (flags & ~(MCL_FUTURE | MCL_ONFAULT)) == MCL_CURRENT;
  const long result = locks_present ? lock_present_mappings(flags) : kernel(SYS_mlockall, flags);
  if (result == 0) set_future_locking((flags & MCL_FUTURE) != 0);
  return result;
}

long unlock_all_memory() {
  set_future_locking(false);
  return kernel(SYS_munlockall);
}

}  // namespace sonde::collector
