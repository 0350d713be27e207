#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "perf/code_finder.h"
#include "perf/wine/stacks.h"
#include "unwind/rule_cache.h"
#include "unwind/trace.h"

namespace sonde::perf {

// Turns what a sample holds of a thread's user-space stack into a stack of the profile.
class StackReader {
 public:
  StackReader(ingest::CodeTables& code, Host& host) : code_(code), finder_(host) {}

  // From the registers and the copy of the stack.
  model::StackId read(const Sample& sample, SampledThread& thread);
  // The same for a thread of which only the pc and the stack pointer are known.
  model::StackId read_waiting(Sample sample, SampledThread& thread);
  // From what the kernel or the CPU has found: the sampled address, and then an address within each
  // call. `is_at_limit` says that there was no room for more.
  model::StackId read_calls(std::span<const std::uint64_t> addresses, SampledThread& thread,
                            bool is_at_limit);
  // A stack of one frame.
  model::StackId read_place(std::uint64_t address, SampledThread& thread);

  std::uint64_t walks() const { return walks_; }
  // Those that reached the root through code without unwind data.
  std::uint64_t recovered_walks() const { return recovered_walks_; }
  // The share of the walks that ended because the stack was larger than its copy, if it matters.
  std::optional<std::uint64_t> outgrown_percent() const;

 private:
  const unwind::Trace& walk(const Sample& sample, SampledThread& thread);
  template <typename Target>
  unwind::Outcome walk_native(Target& target, const Sample& sample);
  wine::Part walk_part(const Sample& sample, SampledThread& thread);
  const unwind::Trace& complete_for_wine(const Sample& sample, SampledThread& thread,
                                         const wine::Exit& exit);
  void find_frame_pointer(Sample& sample, SampledThread& thread);
  unwind::Frame frame_at(std::uint64_t address, SampledProcess& process);
  model::StackId intern(const unwind::Trace& trace, SampledThread& thread);

  ingest::CodeTables& code_;
  CodeFinder finder_;
  const std::unique_ptr<unwind::RuleCache> rules_ = std::make_unique<unwind::RuleCache>();
  const std::unique_ptr<unwind::Trace> trace_ = std::make_unique<unwind::Trace>();
  const std::unique_ptr<unwind::StackPointers> stack_pointers_ =
      std::make_unique<unwind::StackPointers>();
  const std::unique_ptr<unwind::Trace> mixed_ = std::make_unique<unwind::Trace>();
  std::uint64_t walks_ = 0;
  std::uint64_t recovered_walks_ = 0;
  std::uint64_t outgrown_walks_ = 0;
};

}  // namespace sonde::perf
