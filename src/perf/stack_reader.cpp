#include "perf/stack_reader.h"

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "perf/go_stacks.h"
#include "perf/prologue.h"
#include "perf/stack_copy.h"
#include "unwind/isas.h"
#include "unwind/walker.h"

namespace sonde::perf {
namespace {

// Whether a chain of calls that ends here has reached the start of its thread. libc and the loader
// keep no frame pointers, and often have no names for the functions that start threads.
bool may_be_outermost(const Region& region, std::uint64_t address, bool has_callees) {
  constexpr std::string_view kLibraries[] = {"libc.", "libc-", "libpthread", "ld-"};
  constexpr std::string_view kFunctions[] = {
      "main",         "_start", "__libc_start_main", "__libc_start_call_main", "clone", "__clone",
      "start_thread", "clone3", "__clone3",          "thread_start",           "start"};
  const CodeFile* file = region.code.file;
  if (!file) return false;
  if (!file->is_readable()) return true;
  const std::string_view name = base_name(file->module.path);
  if (std::ranges::any_of(kLibraries, [&](auto start) { return name.starts_with(start); })) {
    return has_callees;
  }
  const std::uint64_t link_address = region.to_link_time(address);
  if (const auto frame = file->binary->go_frame_at(link_address)) {
    return frame->is_outermost || frame->switches_stack;
  }
  const binary::Function* function = file->binary->function_at(link_address);
  return function && (function->contains(file->binary->layout().entry) ||
                      std::ranges::count(kFunctions, function->symbol) > 0);
}

}  // namespace

model::StackId StackReader::read(const Sample& sample, SampledThread& thread) {
  SampledProcess& process = *thread.process;
  // Within exec the registers are still those of the old program.
  if (process.is_starting && sample.is_in_kernel &&
      (!sample.isa || sample.stack.empty() || !process.code.find(sample.pc()))) {
    return code_.marker_stack(model::Marker::kStartUp);
  }
  if (!sample.isa) return code_.marker_stack(model::Marker::kUnplaced);
  if (!sample.is_in_kernel) process.is_starting = false;
  return intern(walk(sample, thread), thread);
}

model::StackId StackReader::read_calls(std::span<const std::uint64_t> addresses,
                                       SampledThread& thread, bool is_at_limit) {
  SampledProcess& process = *thread.process;
  unwind::Trace::Tally tally;
  bool is_whole = false;
  for (std::size_t depth = 0; depth < addresses.size(); ++depth) {
    trace_->push(tally, frame_at(addresses[depth], process));
    // Code without a frame pointer leads the kernel to words that are no code at all.
    if (depth + 1 < addresses.size() && process.code.find(addresses[depth + 1])) continue;
    const Region* region = process.code.find(addresses[depth]);
    is_whole = region && !(is_at_limit && depth + 1 == addresses.size()) &&
               may_be_outermost(*region, addresses[depth], depth > 0);
    break;
  }
  if (!is_whole) trace_->push(tally, unwind::Frame::cut());
  trace_->finish(tally);
  return intern(*trace_, thread);
}

model::StackId StackReader::read_place(std::uint64_t address, SampledThread& thread) {
  unwind::Trace::Tally tally;
  trace_->push(tally, frame_at(address, *thread.process));
  trace_->finish(tally);
  return intern(*trace_, thread);
}

unwind::Frame StackReader::frame_at(std::uint64_t address, SampledProcess& process) {
  unwind::Code code;
  return finder_.find(process, address, code)
             ? unwind::Frame::in_module(code.module, address - code.start)
             : unwind::Frame::outside_modules(address);
}

model::StackId StackReader::intern(const unwind::Trace& trace, SampledThread& thread) {
  SampledProcess& process = *thread.process;
  const model::StackId stack = thread.last_stack.intern(trace, process.frames, code_);
  if (process.frames.generated_module()) finder_.host().note_generated_code(process);
  return stack;
}

std::optional<std::uint64_t> StackReader::outgrown_percent() const {
  constexpr std::uint64_t kToleratedPercent = 2;
  constexpr std::uint64_t kFewWalks = 5;
  if (outgrown_walks_ < kFewWalks || 100 * outgrown_walks_ <= kToleratedPercent * walks_) {
    return std::nullopt;
  }
  return 100 * outgrown_walks_ / walks_;
}

template <typename Target>
unwind::Outcome StackReader::walk_native(Target& target, const Sample& sample) {
  return unwind::visit_isa(*sample.isa, [&]<const unwind::Isa & isa>() {
    return unwind::Walker<isa, Target>(target, *rules_, *trace_).walk(sample.registers);
  });
}

model::StackId StackReader::read_waiting(Sample sample, SampledThread& thread) {
  sample.registers.set(sample.isa->frame_pointer, 0);
  find_frame_pointer(sample, thread);
  return intern(walk(sample, thread), thread);
}

// A walk ends at the first function that needs the frame pointer, unless a callee has saved it.
// That function's own instructions say what it is. The answer counts only if it leads to the root.
void StackReader::find_frame_pointer(Sample& sample, SampledThread& thread) {
  unwind::WithStackPointers<StackCopy> copy(*stack_pointers_, sample, thread, finder_);
  const auto reaches_end = [&] {
    return walk_native(copy, sample) == unwind::Outcome::kRoot || copy.wine_exit();
  };
  if (reaches_end() || trace_->size() < 2) return;
  const unwind::Frame last = trace_->from_root(1);
  const Region* region = copy.region();
  if (!region || region->code.numbered.number != last.module() || !region->code.file->is_readable())
    return;
  const std::uint64_t pc = region->start + last.offset();
  const std::uint64_t link_address = region->to_link_time(pc);
  const binary::Function* function = region->code.file->binary->function_at(link_address);
  if (!function) return;
  const std::optional<std::int64_t> gap = frame_pointer_gap(
      *sample.isa, unwind::memory_of(copy), pc - (link_address - function->address), pc);
  if (!gap) return;
  sample.registers.set(sample.isa->frame_pointer, stack_pointers_->from_root(*trace_, 1) + *gap);
  if (!reaches_end()) sample.registers.set(sample.isa->frame_pointer, 0);
}

wine::Part StackReader::walk_part(const Sample& sample, SampledThread& thread) {
  unwind::WithStackPointers<StackCopy> copy(*stack_pointers_, sample, thread, finder_);
  walk_native(copy, sample);
  return {*trace_, copy.wine_exit()};
}

const unwind::Trace& StackReader::complete_for_wine(const Sample& sample, SampledThread& thread,
                                                    const wine::Exit& exit) {
  wine::Stacks stacks(finder_, thread, sample,
                      [&](const Sample& part) { return walk_part(part, thread); });
  unwind::Trace::Tally tally;
  for (const unwind::Frame frame : stacks.complete({*trace_, exit})) mixed_->push(tally, frame);
  mixed_->finish(tally);
  return *mixed_;
}

const unwind::Trace& StackReader::walk(const Sample& sample, SampledThread& thread) {
  unwind::WithStackPointers<StackCopy> copy(*stack_pointers_, sample, thread, finder_);
  const unwind::Outcome outcome = walk_native(copy, sample);
  ++walks_;
  if (const auto& exit = copy.wine_exit()) return complete_for_wine(sample, thread, *exit);
  recovered_walks_ += trace_->is_recovered();
  const bool is_whole = outcome == unwind::Outcome::kRoot;
  if (!is_whole && copy.outgrew_copy()) ++outgrown_walks_;
  const unwind::Trace* mixed =
      finder_.host().add_runtime_frames(sample, thread, *trace_, *stack_pointers_);
  if (mixed) return *mixed;
  return is_whole ? with_goroutine(copy, sample.chain, *trace_, *mixed_) : *trace_;
}

}  // namespace sonde::perf
