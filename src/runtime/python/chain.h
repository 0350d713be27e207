#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/python/code_cache.h"
#include "runtime/python/thread_states.h"
#include "unwind/trace.h"

namespace sonde::runtime::python {

// A thread as the reader of its frames knows it.
struct ThreadView {
  ThreadIdentity identity;
  // Memory that is certainly mapped, where the reader is in the same process.
  AddressRange stack;
  bool has_permanent_runtime = false;
  // Its state, if the interpreter has just given it. The thread is then in a call from there.
  std::uint64_t certain_state = 0;
  // What the last reading touched is probably still in the processor's cache.
  bool is_read_often = false;
  // See CodeCache::begin_stack().
  std::uint64_t code_generation = 0;
  // The native stack shows this many calls of the eval loop.
  std::size_t expected_runs = 0;
  std::size_t most_frames = SIZE_MAX;
};

// A run is the Python frames that one call of the eval loop holds: a single one before 3.11.
struct Chain {
  enum class End : std::uint8_t { kWhole, kBroken, kTooDeep, kRefused };

  End end = End::kWhole;
  std::size_t runs = 0;
  std::uint64_t innermost_frame = 0;
  CodePosition innermost{};
  std::uint64_t thread_root = 0;  // the frame for which the CodeCache said kThreadRoot
};

// Reads a thread's Python frames into `frames`, the innermost first. From 3.11 each run is followed
// by a marker: Frame::outside_modules() of an address among the locals of its eval loop's frame. A
// broken chain keeps the frames that can be trusted, and then has Frame::omitted().
//
// It takes no lock and needs no GIL. In its own process it must run on the thread itself.
Chain read_chain(const Reading& reading, const ThreadView& thread, ThreadStates& states,
                 CodeCache& codes, unwind::Trace& frames);

}  // namespace sonde::runtime::python
