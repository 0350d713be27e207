#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sonde::record::kernel {

// What all CPUs of the machine have done. A host steals time when it runs something else in place
// of a virtual CPU.
struct MachineTime {
  std::int64_t busy_ns = 0;  // with the stolen time
  std::int64_t stolen_ns = 0;
};

// From the text of /proc/stat, which counts in ticks.
MachineTime parse_machine_time(std::string_view stat, std::int64_t tick_ns);

// The task clock runs on while time is stolen; the kernel's other counts do not. This is the CPU
// time behind `counted_ns` of that clock, given what the machine did meanwhile and, if the command
// has ended, the count for the processes that were waited for.
std::int64_t without_stolen_time(std::int64_t counted_ns, const MachineTime& meanwhile,
                                 std::optional<std::int64_t> waited_cpu_ns);

// Measures from when it is made.
class MachineClock {
 public:
  MachineClock();
  MachineTime elapsed() const;

 private:
  MachineTime start_;
};

}  // namespace sonde::record::kernel
