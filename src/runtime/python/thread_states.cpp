#include "runtime/python/thread_states.h"

#include <algorithm>

namespace sonde::runtime::python {
namespace {

constexpr int kMaxThreads = 1 << 16;
constexpr unsigned kLongestPauseBits = 6;

// Before 3.12 a new thread's state bears its creator's identity for a while, but it has no frames.
bool runs_code(const Layout& layout, Memory& memory, const Fields& state) {
  const std::uint64_t frame = state.at(layout.state_frame);
  return frame != 0 && (layout.cframe_previous == 0 || memory.read(frame + layout.cframe_frame));
}

}  // namespace

bool is_state_of(const Layout& layout, const Fields& state, const ThreadIdentity& thread) {
  if (thread.pthread.end != 0) return thread.pthread.holds(state.at(layout.state_pthread));
  return layout.state_tid != 0 && state.at(layout.state_tid) == thread.tid;
}

bool ThreadStates::search(const Interpreter& python, Memory& memory, const ThreadIdentity& thread,
                          std::size_t wanted) {
  if (calls_to_skip_ > 0) {
    --calls_to_skip_;
    return false;
  }
  const Layout& layout = python.layout;
  const ThreadStates before = *this;
  bool found_new = false;
  count_ = 0;
  wanted = std::min(wanted, kMaxStates);
  find_among_interpreters(python, memory, [&](std::uint64_t interpreter) {
    std::uint64_t address = memory.read(interpreter + layout.interpreter_threads);
    for (int seen = 0; address != 0 && seen < kMaxThreads; ++seen) {
      const Fields state(memory, address, state_bytes_used(layout));
      if (!state) break;
      if (is_state_of(layout, state, thread) && runs_code(layout, memory, state)) {
        found_new |= std::ranges::count(before.known(), address) == 0;
        states_[count_++] = address;
        break;
      }
      address = state.at(layout.state_next);
    }
    return count_ >= wanted;
  });
  // The lists may have changed under the search.
  if (!found_new) *this = before;
  fruitless_searches_ = found_new ? 0 : std::min(fruitless_searches_ + 1, kLongestPauseBits);
  calls_to_skip_ = (1U << fruitless_searches_) / 2;
  return found_new;
}

}  // namespace sonde::runtime::python
