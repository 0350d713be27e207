#pragma once

#include <cstdint>

#include "collector/own_process.h"
#include "collector/python/python.h"
#include "runtime/python/chain.h"
#include "runtime/python/walker.h"
#include "wire/stream.h"

namespace sonde::collector::python {

// The calling thread, where its native walk began.
struct Caller {
  const StackBounds& stack;
  std::uint64_t stack_pointer;
  const void* state;        // null unless the interpreter has called us
  std::size_t most_frames;  // 0 for no limit
  bool is_traced_call;
};

// Once in each process image.
void tell_of_unknown_build(const Found& python, wire::Stream& stream);

// What a channel needs to add Python's frames to its stacks. Safe in a signal handler, for one user
// at a time. It is large, so only a process with an interpreter maps it.
class Stacks {
 public:
  // Null if there is no memory.
  static Stacks* make();
  static void destroy(Stacks* stacks);

  // For the native walk to fill.
  unwind::StackPointers& stack_pointers() { return stack_pointers_; }

  // A channel outlives its thread, and then serves another.
  void begin_thread() {
    states_ = {};
    named_stacks_ = 0;
  }

  // Reads the Python frames that belong to the thread's native walk. False if the arena is full.
  bool read(const Found& python, const unwind::Trace& native, const Caller& caller,
            wire::Stream& stream);
  std::size_t frames_read() const { return chain_.walked(); }
  // Stands for all that mix() depends on, so that a known stack need not be mixed again.
  std::uint64_t hash_with(const unwind::Trace& native) const {
    return unwind::extend_hash(unwind::extend_hash(native.hash(), evals_.callers_learnt()),
                               chain_.hash());
  }
  const unwind::Trace& mix(const Found& python, const unwind::Trace& native);

 private:
  std::uint64_t named_stacks_;  // of this thread
  runtime::python::ThreadStates states_;
  runtime::python::EvalFrames evals_;
  runtime::python::CodeCache codes_;
  unwind::StackPointers stack_pointers_;
  unwind::Trace chain_;
  unwind::Trace mixed_;
};

}  // namespace sonde::collector::python
