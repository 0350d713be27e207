#pragma once

#include <functional>
#include <optional>

#include "perf/code_finder.h"
#include "perf/wine/running_thread.h"
#include "unwind/trace.h"

namespace sonde::perf::wine {

// What one walk has found.
struct Part {
  Part(const unwind::Trace& trace, const std::optional<Exit>& at);

  bool ends_at(Switch::Kind kind) const { return exit && exit->kind == kind; }
  void append(const Part& outer);

  Frames frames;  // without a cut if it has an exit
  std::optional<Exit> exit;
};

// Takes one sample's stack past Wine's switches. A thread has a Windows stack and a Unix stack, and
// in the WoW64 mode a 32-bit one too, but a sample has a copy of only one. The others come from
// snapshots of the running thread.
class Stacks {
 public:
  using Walk = std::function<Part(const Sample&)>;

  Stacks(CodeFinder& finder, SampledThread& thread, const Sample& sample, Walk walk);

  Frames complete(Part first);

 private:
  Frames leave_dispatcher(const Exit& dispatcher);
  Frames leave_wow64();
  void leave_callbacks(Part& part, const Excerpt& stack);
  std::optional<Call> find_dispatched_call(const Exit& dispatcher) const;
  std::optional<Call> find_cause(const Exit& callback, const Excerpt& stack) const;
  Part walk_from(const Call& call, const Excerpt& stack);

  Frames find_callers(const Call& call);
  void learn_from(const RunningThread::Snapshot& snapshot);
  void learn(const Call& call, const Part& part);

  CodeFinder& finder_;
  const SampledThread& thread_;
  ThreadState& state_;
  const Excerpt copy_;
  RunningThread running_;
  const Walk walk_;
};

}  // namespace sonde::perf::wine
