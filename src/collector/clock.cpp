#include "collector/clock.h"

#include <sys/auxv.h>
#include <sys/single_threaded.h>

#include <algorithm>
#include <atomic>
#include <string_view>

#include "base/durations.h"
#include "collector/elf_image.h"
#include "collector/kernel.h"

namespace sonde::collector {
namespace {

int (*vdso_clock_gettime)(clockid_t, timespec*);
int (*vdso_getcpu)(unsigned*, unsigned*, void*);

constexpr std::uint64_t kHasHadThreads = UINT64_MAX;
std::atomic<std::uint64_t> last_now;

template <typename Function>
void find_symbol(const ElfImage& vdso, std::string_view name, Function*& function) {
  const ElfW(Word)* hash_table = nullptr;
  const ElfW(Sym)* symbols = nullptr;
  const char* names = nullptr;
  const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(vdso.address_of(PT_DYNAMIC));
  for (; entry && entry->d_tag != DT_NULL; ++entry) {
    const std::uintptr_t address = vdso.bias + entry->d_un.d_ptr;
    if (entry->d_tag == DT_HASH) hash_table = reinterpret_cast<const ElfW(Word)*>(address);
    if (entry->d_tag == DT_SYMTAB) symbols = reinterpret_cast<const ElfW(Sym)*>(address);
    if (entry->d_tag == DT_STRTAB) names = reinterpret_cast<const char*>(address);
  }
  if (!hash_table || !symbols || !names) return;
  for (const auto& symbol : std::span(symbols, hash_table[1])) {
    if (names + symbol.st_name != name) continue;
    function = reinterpret_cast<Function*>(vdso.bias + symbol.st_value);
  }
}

}  // namespace

void find_vdso_clocks() {
  const std::uintptr_t header = getauxval(AT_SYSINFO_EHDR);
  if (!header) return;
  const ElfImage vdso = ElfImage::at(header);
  find_symbol(vdso, machine::kVdsoClock, vdso_clock_gettime);
  find_symbol(vdso, "__vdso_getcpu", vdso_getcpu);
}

std::uint64_t read_cpu_clock(clockid_t clock) {
  timespec time{};
  kernel(SYS_clock_gettime, clock, &time);
  return to_ns(time);
}

std::uint64_t now() {
  if (!vdso_clock_gettime) return read_cpu_clock(CLOCK_MONOTONIC);
  timespec time{};
  vdso_clock_gettime(CLOCK_MONOTONIC, &time);
  if (last_now.load(std::memory_order_relaxed) != kHasHadThreads) {
    last_now.store(__libc_single_threaded ? to_ns(time) : kHasHadThreads,
                   std::memory_order_relaxed);
  }
  return to_ns(time);
}

std::uint64_t roughly_now() {
  const std::uint64_t last = last_now.load(std::memory_order_relaxed);
  if (last == kHasHadThreads || !__libc_single_threaded || !vdso_clock_gettime) return 0;
  timespec time{};
  vdso_clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return std::max<std::uint64_t>(to_ns(time), last + 1);
}

std::uint16_t current_cpu() {
  unsigned cpu = UINT16_MAX;
  if (vdso_getcpu) {
    vdso_getcpu(&cpu, nullptr, nullptr);
  } else {
    kernel(SYS_getcpu, &cpu, nullptr, nullptr);
  }
  return cpu;
}

}  // namespace sonde::collector
