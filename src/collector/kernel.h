#pragma once

// The collector's own way to the kernel. libc's wrappers would set errno, act on cancellation, and
// be interposed by sanitizers that have not started yet. All of this is safe in a signal handler.

#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "collector/x86/machine.h"

namespace sonde::collector {

inline constexpr std::uintptr_t kPageSize = 4096;

template <typename Value>
long as_argument(Value value) {
  if constexpr (std::is_pointer_v<Value> || std::is_null_pointer_v<Value>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

// Returns minus the error number on failure.
template <typename... Values>
long kernel(long number, Values... values) {
  const long words[6] = {as_argument(values)...};
  return machine::sonde_system_call(number, words[0], words[1], words[2], words[3], words[4],
                                    words[5]);
}

inline bool is_failure(long result) {
  constexpr long kHighestError = 4095;
  return result < 0 && result >= -kHighestError;
}

// Zeroed memory that costs nothing until it is touched, or null.
inline void* map_memory(std::size_t size) {
  const long result = kernel(machine::kMmapCall, nullptr, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  return is_failure(result) ? nullptr : reinterpret_cast<void*>(result);
}

// The kernel's form of a set of signals.
using SignalMask = std::uint64_t;
inline constexpr SignalMask kAllSignals = ~SignalMask{0};
constexpr SignalMask mask_of(int signal) { return SignalMask{1} << (signal - 1); }

inline SignalMask change_signal_mask(int how, SignalMask mask) {
  SignalMask old = 0;
  kernel(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
  return old;
}

class SignalsBlocked {
 public:
  SignalsBlocked() : old_(change_signal_mask(SIG_BLOCK, kAllSignals)) {}
  SignalsBlocked(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { change_signal_mask(SIG_SETMASK, old_); }

 private:
  SignalMask old_;
};

inline constexpr unsigned long kHasRestorer =
    0x04000000;  // SA_RESTORER, which glibc keeps to itself

// The argument of rt_sigaction.
struct KernelAction {
  machine::SignalHandler handler;
  unsigned long flags;
  void (*restorer)();
  SignalMask mask;
};

}  // namespace sonde::collector
