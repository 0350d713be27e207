#include "record/perf_event.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "base/text.h"
#include "base/words.h"

namespace sonde::record {
namespace {

constexpr const char* kParanoidSetting = "/proc/sys/kernel/perf_event_paranoid";
constexpr int kHighestUsableParanoia = 2;

}  // namespace

perf_event_attr disabled_event(std::uint32_t type, std::uint64_t config) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = type;
  event.config = config;
  event.disabled = 1;
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  event.use_clockid = 1;
  event.clockid = CLOCK_MONOTONIC;
  return event;
}

Descriptor open_event(const perf_event_attr& event, std::uint32_t tid, int cpu) {
  perf_event_attr copy = event;  // the kernel may write to it
  return Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &copy, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

Error refusal(int error) {
  if (error == EMFILE) {
    return Error("perf events need more open files than the limit allows; raise it with ulimit -n");
  }
  if (access(kParanoidSetting, R_OK) != 0) {
    return Error(
        "this kernel has no perf events ({}), as under gVisor or WSL 1; use a kernel that was "
        "built with CONFIG_PERF_EVENTS",
        errno_text(error));
  }
  const int paranoia = leading_number<int>(read_file(kParanoidSetting));
  if (error == EACCES && paranoia > kHighestUsableParanoia) {
    return Error(
        "perf events are refused because kernel.perf_event_paranoid is {}; as root, run "
        "'sysctl kernel.perf_event_paranoid=2', or record as root",
        paranoia);
  }
  if ((error == EPERM || error == ENOSYS) && prctl(PR_GET_SECCOMP) > 0) {
    return Error(
        "a seccomp filter refuses perf_event_open, as the default profiles of containers do; "
        "allow that call in the profile, or start the container with --cap-add PERFMON");
  }
  if (error == EACCES || error == EPERM) {
    return Error(
        "perf events are refused although kernel.perf_event_paranoid is {}; look for an SELinux "
        "or AppArmor rule that denies them, or record as root",
        paranoia);
  }
  return Error("cannot open a perf event: {}; the kernel engine needs Linux 4.3 or later",
               errno_text(error));
}

bool may_sample_kernel() {
  perf_event_attr event = disabled_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  event.exclude_kernel = 0;
  return static_cast<bool>(open_event(event, kOwnThread, kAnyCpu));
}

std::vector<int> online_cpus() {
  const std::string ranges = read_file("/sys/devices/system/cpu/online");
  std::vector<int> cpus;
  for (const std::string_view range : split(ranges, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const int last = leading_number<int>(ends.back());
    for (int cpu = leading_number<int>(ends.front()); cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace sonde::record
