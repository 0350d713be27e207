#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/python/interpreter.h"

namespace sonde::runtime::python {

// How the interpreter knows one thread. Either field may be empty.
struct ThreadIdentity {
  AddressRange pthread;  // its pthread_t is in here
  std::uint32_t tid = 0;
};

// The bytes of a thread state that sonde reads.
inline std::size_t state_bytes_used(const Layout& layout) {
  return sizeof(std::uint64_t) +
         std::max({layout.state_next, layout.state_pthread, layout.state_tid, layout.state_frame,
                   layout.state_chunk, layout.state_chunk_top});
}

bool is_state_of(const Layout& layout, const Fields& state, const ThreadIdentity& thread);

// Remembers the states of one thread, which has one for each interpreter that it has entered. They
// come from the runtime's lists, since no function of the interpreter is safe in a signal handler
// in every build. It must start in zeroed memory.
class ThreadStates {
 public:
  // That of the newest interpreter first. Any of them may have been freed since.
  std::span<const std::uint64_t> known() const { return {states_, count_}; }

  // Finds at most `wanted` states that run Python code now. A search reads the state of every
  // thread, so after each that finds nothing new, more calls return false without one.
  bool search(const Interpreter& python, Memory& memory, const ThreadIdentity& thread,
              std::size_t wanted);

 private:
  static constexpr std::size_t kMaxStates = 4;

  std::uint64_t states_[kMaxStates];
  std::size_t count_;
  unsigned fruitless_searches_;
  unsigned calls_to_skip_;
};

}  // namespace sonde::runtime::python
