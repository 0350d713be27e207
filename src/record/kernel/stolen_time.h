#pragma once

#include <cstdint>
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

// By the kernel's counts that leave out stolen time.
struct ExactTime {
  std::int64_t cpu_ns = 0;
  bool is_whole = false;  // no process is known to be missing from it
};

// The task clock runs on while time is stolen. This is the CPU time behind `counted_ns` of that
// clock, given what the machine did meanwhile.
std::int64_t without_stolen_time(std::int64_t counted_ns, const MachineTime& meanwhile,
                                 const ExactTime& exact);

// Measures from when it is made.
class MachineClock {
 public:
  MachineClock();
  MachineTime elapsed() const;

 private:
  MachineTime start_;
};

}  // namespace sonde::record::kernel
