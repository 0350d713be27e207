#include "collector/clock.h"

#include <sys/auxv.h>

#include <algorithm>
#include <atomic>

#include "base/durations.h"
#include "collector/elf_image.h"
#include "collector/kernel.h"
#include "collector/libc/dynamic_section.h"
#include "collector/libc/threads.h"
#include "wire/realtime_lead.h"

namespace sonde::collector {
namespace {

int (*vdso_clock_gettime)(clockid_t, timespec*);
int (*vdso_getcpu)(unsigned*, unsigned*, void*);

constexpr std::uint64_t kHasHadThreads = UINT64_MAX;
std::atomic<std::uint64_t> last_now;
std::uint64_t clock_offset_ns;

std::uint64_t read_fast_clock(clockid_t clock) {
  if (!vdso_clock_gettime) return read_cpu_clock(clock);
  timespec time{};
  vdso_clock_gettime(clock, &time);
  return to_ns(time);
}

}  // namespace

void find_vdso_clocks() {
  const std::uintptr_t header = getauxval(AT_SYSINFO_EHDR);
  if (!header) return;
  const ElfImage vdso = ElfImage::at(header);
  const libc::DynamicSection symbols(
      vdso.bias, reinterpret_cast<const ElfW(Dyn)*>(vdso.address_of(PT_DYNAMIC)));
  vdso_clock_gettime =
      reinterpret_cast<decltype(vdso_clock_gettime)>(symbols.find(machine::kVdsoClock));
  vdso_getcpu = reinterpret_cast<decltype(vdso_getcpu)>(symbols.find("__vdso_getcpu"));
}

void forget_vdso_clock() {
  // Never null, since another thread may be about to call it.
  vdso_clock_gettime = [](clockid_t clock, timespec* time) {
    return static_cast<int>(kernel(SYS_clock_gettime, clock, time));
  };
}

std::uint64_t read_cpu_clock(clockid_t clock) {
  timespec time{};
  kernel(SYS_clock_gettime, clock, &time);
  return to_ns(time);
}

wire::Ticks read_ticks() {
  const std::uint64_t user = read_cpu_clock(kThreadUserTicks);
  return {user, read_cpu_clock(kThreadTicks) - user};
}

std::uint64_t realtime_lead() { return wire::measure_realtime_lead(read_fast_clock); }

void set_clock_offset(std::uint64_t offset_ns) { clock_offset_ns = offset_ns; }

std::uint64_t now() {
  const std::uint64_t time_ns = read_fast_clock(CLOCK_MONOTONIC) + clock_offset_ns;
  if (last_now.load(std::memory_order_relaxed) != kHasHadThreads) {
    last_now.store(libc::is_single_threaded() ? time_ns : kHasHadThreads,
                   std::memory_order_relaxed);
  }
  return time_ns;
}

std::uint64_t roughly_now() {
  const std::uint64_t last = last_now.load(std::memory_order_relaxed);
  if (last == kHasHadThreads || !libc::is_single_threaded() || !vdso_clock_gettime) return 0;
  return std::max(read_fast_clock(CLOCK_MONOTONIC_COARSE) + clock_offset_ns, last + 1);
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
