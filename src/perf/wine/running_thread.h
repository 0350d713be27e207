#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "perf/wine/saved_calls.h"
#include "perf/wine/teb.h"

namespace sonde::perf::wine {

// Reads a thread's calls and stacks while it runs on.
class RunningThread {
 public:
  struct Side {
    Call call;
    std::uint64_t stack_start = 0;
    std::string stack;
  };
  struct Snapshot {
    Side own;
    std::optional<Side> narrow;  // in the WoW64 mode
  };

  RunningThread(Host& host, SampledThread& thread, const unwind::Isa& isa);

  // The others read nothing until this has succeeded once for the thread.
  void find_by_stack(std::uint64_t windows_stack_pointer);
  void note_causes_of_callbacks() { read_calls(read_teb()); }
  // None if the thread has made another call meanwhile.
  std::optional<Snapshot> take_snapshot();
  // Where the WoW64 mode keeps the registers of the 32-bit side; 0 in any other mode.
  std::uint64_t find_narrow_context();

 private:
  Teb read_teb() const { return {host_, thread_.tid, isa_.word_size, state_.teb}; }
  // Returns the latest call to the Unix side, which may be over. Notes those that have caused the
  // callbacks that it lies in.
  std::optional<Call> read_calls(const Teb& teb);

  Host& host_;
  const SampledThread& thread_;
  ThreadState& state_;
  const unwind::Isa& isa_;
  const std::uint32_t frame_field_;
};

}  // namespace sonde::perf::wine
