#pragma once

#include <cstdint>
#include <memory>

#include "ingest/code_map.h"
#include "ingest/frame_decoder.h"
#include "ingest/stack_interner.h"
#include "model/run.h"
#include "perf/code_file.h"
#include "perf/wine/state.h"

namespace sonde::perf {

// What a range of executable memory holds.
struct MappedCode {
  CodeFile* file = nullptr;  // null for generated code

  // The unwinder's number for it, from when a stack first passed through. It holds for one process
  // and one start: a forked child, or a part that a later mapping has left, needs its own.
  mutable struct {
    model::ProcessId process;
    std::uint64_t start = 0;
    std::uint32_t number = 0;
  } numbered;
};
using Region = ingest::CodeMap<MappedCode>::Region;

// One program in one process.
struct SampledProcess {
  model::ProcessId row;
  std::uint32_t pid = 0;
  // The kernel reports no unmapping, so a region stays until another one takes its place.
  ingest::CodeMap<MappedCode> code;
  const CodeFile* program = nullptr;
  ingest::FrameDecoder frames;
  std::size_t live_threads = 0;
  bool is_starting = false;  // it has called exec, and has not been seen in user space since
  std::uint64_t losses_seen = 0;
  wine::ProcessState wine;
};

struct SampledThread {
  model::ThreadId row;
  std::uint32_t tid = 0;
  std::shared_ptr<SampledProcess> process;
  bool has_ended = false;
  std::uint64_t clock_samples = 0;
  std::int64_t explained_cpu_ns = 0;  // how far samples and bookings have followed its CPU clock
  ingest::StackInterner last_stack;
  std::unique_ptr<wine::ThreadState> wine;  // from when a stack first reaches a switch of Wine's
};

}  // namespace sonde::perf
