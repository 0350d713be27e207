#pragma once

#include <sched.h>

#include <cstdint>

namespace sonde::record {

// Finds the CPUs that the program is not using. The scheduler likes to wake the recorder on the CPU
// of the thread that rang for it, and its work would then be taken from that thread's time.
class SpareCpus {
 public:
  SpareCpus() {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    chosen_ = allowed_;
  }

  void note_busy(std::uint16_t cpu) { CPU_SET(cpu, &busy_); }

  // Chooses anew from what was noted since the last time, and says whether that changed anything.
  bool choose() {
    if (CPU_COUNT(&busy_) == 0) return false;
    cpu_set_t spare;
    CPU_AND(&busy_, &busy_, &allowed_);
    CPU_XOR(&spare, &allowed_, &busy_);
    CPU_ZERO(&busy_);
    if (CPU_COUNT(&spare) == 0) spare = allowed_;
    const bool has_changed = !CPU_EQUAL(&spare, &chosen_);
    chosen_ = spare;
    return has_changed;
  }

  const cpu_set_t& chosen() const { return chosen_; }
  const cpu_set_t& allowed() const { return allowed_; }

 private:
  cpu_set_t allowed_{};
  cpu_set_t busy_{};
  cpu_set_t chosen_{};
};

}  // namespace sonde::record
