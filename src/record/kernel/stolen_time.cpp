#include "record/kernel/stolen_time.h"

#include <algorithm>
#include <sstream>
#include <string>

#include "record/procfs.h"

namespace sonde::record::kernel {
namespace {

MachineTime read_machine_time() { return parse_machine_time(read_proc_file("stat"), tick_ns()); }

}  // namespace

MachineTime parse_machine_time(std::string_view stat, std::int64_t tick_ns) {
  // The first columns of the line `cpu`, as proc_stat(5) lists them.
  enum Column : std::uint8_t { kUser, kNice, kSystem, kIdle, kIoWait, kIrq, kSoftIrq, kSteal };
  std::istringstream line{std::string(status_field(stat, "cpu "))};
  MachineTime time;
  std::int64_t ticks = 0;
  for (int column = kUser; column <= kSteal && line >> ticks; ++column) {
    if (column != kIdle && column != kIoWait) time.busy_ns += ticks * tick_ns;
    if (column == kSteal) time.stolen_ns = ticks * tick_ns;
  }
  return time;
}

std::int64_t without_stolen_time(std::int64_t counted_ns, const MachineTime& meanwhile,
                                 const ExactTime& exact) {
  // What a whole count lacks was stolen, as far as the machine lost that much. The rest is of
  // processes that nobody waited for.
  if (exact.is_whole) return std::max(exact.cpu_ns, counted_ns - meanwhile.stolen_ns);
  // Otherwise the threads are taken to have lost as much as the others. That is too much on an idle
  // machine, where most thefts only delay a CPU that wakes.
  const double stolen_share =
      meanwhile.busy_ns > 0 ? static_cast<double>(meanwhile.stolen_ns) / meanwhile.busy_ns : 0;
  return std::max(exact.cpu_ns, counted_ns - static_cast<std::int64_t>(stolen_share * counted_ns));
}

MachineClock::MachineClock() : start_(read_machine_time()) {}

MachineTime MachineClock::elapsed() const {
  const MachineTime now = read_machine_time();
  return {now.busy_ns - start_.busy_ns,
          std::max<std::int64_t>(now.stolen_ns - start_.stolen_ns, 0)};
}

}  // namespace sonde::record::kernel
