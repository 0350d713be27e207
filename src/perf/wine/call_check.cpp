#include "perf/wine/call_check.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "perf/wine/live_words.h"
#include "unwind/pe/image.h"
#include "unwind/x86/encoding.h"
#include "unwind/x86/isa.h"

namespace sonde::perf::wine {
namespace {

using unwind::recovery::Flow;

// Null unless the code there comes from a file that can be read.
const Region* readable_region(const SampledProcess& process, std::uint64_t address) {
  const Region* region = process.code.find(address);
  return region && region->code.file && region->code.file->is_readable() ? region : nullptr;
}

// Follows calls and jumps in the live code, since only there do the slots of imports have values.
// Whatever cannot be followed may lead anywhere.
class CallCheck {
 public:
  CallCheck(Host& host, const SampledThread& thread)
      : process_(*thread.process), words_(host, thread.tid) {}

  bool may_call(std::uint64_t return_address, std::uint64_t callee) {
    constexpr unsigned kDirectCallSize = 5;
    constexpr unsigned kImportCallSize = 6;
    tried_.clear();
    const Function caller = function_at(return_address - 1);
    if (!caller.isa || !function_at(callee).isa) return true;
    for (const unsigned size : {kDirectCallSize, kImportCallSize}) {
      const Step step = decode(*caller.isa, return_address - size);
      // The end of a shorter call may look like one of these, but not with a function for a target.
      if (step.flow == Flow::kCall && step.next == return_address && step.target != 0 &&
          function_at(step.target).address == step.target)
        return may_lead_to(step.target, callee, 0);
    }
    return true;
  }

 private:
  struct Function : binary::AddressRange {
    const unwind::Isa* isa = nullptr;  // null if none is known there
  };
  struct Step {
    Flow flow = Flow::kNext;   // calls and jumps through a slot count as direct ones
    std::uint64_t target = 0;  // 0 if a register decides
    std::uint64_t next = 0;
  };

  Function function_at(std::uint64_t address) const {
    const Region* region = readable_region(process_, address);
    if (!region) return {};
    const binary::Binary& file = *region->code.file->binary;
    const std::uint64_t link_address = region->to_link_time(address);
    const binary::Function* function = file.function_at(link_address);
    if (!function) return {};
    return {{address - (link_address - function->address), function->size},
            file.target().isa == binary::Isa::kAmd64 ? &unwind::kX86_64 : &unwind::kI386};
  }

  Step decode(const unwind::Isa& isa, std::uint64_t address) {
    constexpr std::uint8_t kIndirect = 0xff;
    const bool is_wide = &isa == &unwind::kX86_64;
    unwind::recovery::CodeReader code(memory_, sizeof(std::uint64_t));
    code.seek(address);
    const unwind::recovery::Instruction instruction = isa.decode(code);
    Step step = {instruction.flow, instruction.target, code.address()};
    if (step.flow != Flow::kIndirectCall && step.flow != Flow::kReturn) return step;
    code.seek(address);
    const auto parts = unwind::x86::read_encoding(code, is_wide);
    if (!parts || parts->opcode != kIndirect || parts->operand != unwind::x86::Encoding::kAbsolute)
      return step;
    step.flow = instruction.is_call() ? Flow::kCall : Flow::kJump;
    const std::uint64_t slot = isa.wrap((is_wide ? step.next : 0) + parts->displacement);
    unwind::pe::read_bytes(memory_, slot, &step.target, isa.word_size);
    return step;
  }

  // Itself, by tail calls, or as the stub of an import does.
  bool may_lead_to(std::uint64_t start, std::uint64_t callee, int jumps) {
    constexpr int kMostJumps = 3;
    const Function function = function_at(start);
    if (!function.isa || function.contains(callee)) return true;
    if (jumps == kMostJumps || !tried_.emplace(function.address, jumps).second) return false;
    // Wine's stubs have unwind data for only their first instruction.
    bool runs_past_end = true;
    for (std::uint64_t address = function.address; function.contains(address);) {
      const Step step = decode(*function.isa, address);
      const bool is_jump = step.flow == Flow::kJump || step.flow == Flow::kBranch ||
                           step.flow == Flow::kIndirectJump;
      if (is_jump && !function.contains(step.target) && may_lead_to(step.target, callee, jumps + 1))
        return true;
      if (step.flow != Flow::kPadding) runs_past_end = step.flow == Flow::kNext;
      address = step.next;
    }
    return runs_past_end && may_lead_to(function.end(), callee, jumps + 1);
  }

  const SampledProcess& process_;
  std::set<std::pair<std::uint64_t, int>> tried_;  // functions, after so many jumps from one call
  LiveWords words_;
  const unwind::Memory memory_ = words_.memory();
};

// A walk takes any zero in place of a return address for the root.
bool starts_stack(const SampledProcess& process, std::uint64_t address) {
  // Only exported functions have names in a stripped Wine.
  constexpr std::string_view kRoots[] = {"", "RtlUserThreadStart", "call_thread_func",
                                         "LdrInitializeThunk", "start_fiber"};
  const Region* region = readable_region(process, address);
  if (!region) return false;
  const std::string_view module = base_name(region->code.file->module.path);
  const binary::Function* function =
      region->code.file->binary->function_at(region->to_link_time(address));
  return (module == "ntdll.dll" || module == "kernelbase.dll") &&
         (!function || std::ranges::count(kRoots, function->symbol) > 0);
}

// A 32-bit stub reaches its 64-bit service through a table, so only their names tie them. They
// differ if the thread had gone on to its next call, while the 64-bit frames of the last still
// stood.
bool services_fit_stubs(const CodeFinder& finder, const SampledProcess& process,
                        const Frames& frames) {
  constexpr std::string_view kServicePrefix = "wow64_Nt";
  std::string_view service;
  for (const unwind::Frame frame : frames) {
    const std::uint64_t address = finder.address_of(frame);
    const Region* region = readable_region(process, address);
    if (!region) continue;
    const binary::Binary& file = *region->code.file->binary;
    const binary::Function* function = file.function_at(region->to_link_time(address));
    const std::string_view name = function ? function->symbol : std::string_view();
    if (file.target().isa == binary::Isa::kAmd64) {
      if (name.starts_with(kServicePrefix)) service = name.substr(kServicePrefix.size());
    } else {
      if (!name.empty() && name.find(service) == std::string_view::npos) return false;
      service = {};
    }
  }
  return true;
}

}  // namespace

bool is_call_path(const CodeFinder& finder, const SampledThread& thread, const Frames& frames) {
  CallCheck check(finder.host(), thread);
  return starts_stack(*thread.process, finder.address_of(frames.back())) &&
         services_fit_stubs(finder, *thread.process, frames) &&
         std::ranges::adjacent_find(frames, [&](unwind::Frame callee, unwind::Frame caller) {
           return !check.may_call(finder.address_of(caller) + 1, finder.address_of(callee));
         }) == frames.end();
}

}  // namespace sonde::perf::wine
