#include "record/kernel/stack_reader.h"

#include <optional>

#include "record/kernel/go_stacks.h"
#include "record/kernel/registers.h"
#include "record/kernel/snapshot.h"
#include "unwind/walker.h"

namespace sonde::record::kernel {
namespace {

// Nothing unless the sample has this set of registers.
template <const RegisterSet& set>
std::optional<unwind::Outcome> walk_as(const Sample& sample, Snapshot& snapshot,
                                       unwind::RuleCache& rules, unwind::Trace& trace) {
  if constexpr (!set.dwarf_numbers.empty()) {
    if (sample.isa == set.isa) {
      return unwind::Walker<*set.isa, Snapshot>(snapshot, rules, trace).walk(sample.registers);
    }
  }
  return std::nullopt;
}

}  // namespace

model::StackId StackReader::read(const Sample& sample, Thread& thread) {
  Process& process = *thread.process;
  // Within exec the registers are still those of the old program.
  if (process.is_starting && sample.is_in_kernel &&
      (!sample.isa || sample.stack.empty() || !process.code.find(sample.pc()))) {
    return recording_.marker_stack(model::Marker::kStartUp);
  }
  if (!sample.isa) return recording_.marker_stack(model::Marker::kUnplaced);
  if (!sample.is_in_kernel) process.is_starting = false;
  const model::StackId stack = intern(walk(sample, thread), thread);
  recording_.generated_code().watch(process.frames.generated_module(), process.row);
  return stack;
}

// From the root.
std::vector<unwind::Frame> StackReader::walk(const Sample& sample, Thread& thread) {
  Snapshot snapshot(sample, thread, files_);
  auto outcome = walk_as<kWideRegisters>(sample, snapshot, *rules_, *trace_);
  if (!outcome) outcome = walk_as<kNarrowRegisters>(sample, snapshot, *rules_, *trace_);
  ++walks_;
  std::vector<unwind::Frame> frames;
  if (outcome == unwind::Outcome::kRoot) {
    frames = frames_of_goroutine(snapshot, trace_->from_root(0), sample.chain);
  } else if (snapshot.outgrew_copy()) {
    ++outgrown_walks_;
  }
  frames.reserve(frames.size() + trace_->size());
  for (std::size_t depth = 0; depth < trace_->size(); ++depth) {
    frames.push_back(trace_->from_root(depth));
  }
  return frames;
}

model::StackId StackReader::intern(const std::vector<unwind::Frame>& frames, Thread& thread) {
  auto& known = thread.last_stack;
  std::size_t depth = 0;
  while (depth < known.size() && depth < frames.size() && known[depth].first == frames[depth]) {
    ++depth;
  }
  known.resize(depth);
  model::StackId stack = known.empty() ? model::StackId() : known.back().second;
  for (; depth < frames.size(); ++depth) {
    stack = thread.process->frames.extend(recording_.builder(), stack, frames[depth]);
    known.emplace_back(frames[depth], stack);
  }
  return stack;
}

}  // namespace sonde::record::kernel
