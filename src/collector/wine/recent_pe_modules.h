#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "unwind/frame.h"

namespace sonde::collector::wine {

// The PE modules that one thread has found lately. Asking the loader's list takes several copies by
// the kernel. It is safe in a signal handler, and may start in zeroed memory.
class RecentPeModules {
 public:
  // Nothing is remembered before the first call. Whoever makes that one must call again whenever a
  // module has left the loader's list, before it is unmapped.
  static void forget_in_all_threads() { ++generation_of_process; }

  // Ask before the loader's list.
  bool find(std::uint64_t address, unwind::Code& code) {
    const std::uint32_t now = generation_of_process;
    if (std::exchange(generation_, now) != now) clear();
    for (const unwind::Code& module : modules_) {
      if (address - module.start >= module.size) continue;
      code = module;
      return true;
    }
    return false;
  }

  void clear() { modules_ = {}; }
  void add(const unwind::Code& module) {
    if (generation_ != 0) modules_[next_++ % modules_.size()] = module;
  }

 private:
  static inline constinit std::atomic<std::uint32_t> generation_of_process = 0;

  std::uint32_t generation_;
  std::uint32_t next_;
  std::array<unwind::Code, 16> modules_;
};

}  // namespace sonde::collector::wine
