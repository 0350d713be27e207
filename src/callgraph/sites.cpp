#include "callgraph/sites.h"

#include <atomic>

#include "base/parallel.h"
#include "base/progress.h"
#include "callgraph/tracer.h"

namespace sonde::callgraph {
namespace {

using binary::Flow;
using binary::Instruction;

void decode(const binary::Binary& binary, binary::Disassembler& disassembler,
            std::vector<binary::AddressRange> parts, std::vector<Instruction>& code) {
  code.clear();
  binary::sort_by_address(parts);
  for (const binary::AddressRange& part : parts) {
    disassembler.decode_all(binary.bytes_at(part.address, part.size), part.address, code);
  }
}

std::vector<Site> sites_in(const binary::Binary& binary, const Routine& routine,
                           const std::vector<Instruction>& code) {
  std::vector<Site> sites;
  std::optional<Tracer> tracer;  // most functions need none
  for (std::size_t index = 0; index < code.size(); ++index) {
    const Instruction& instruction = code[index];
    const bool is_jump = instruction.flow == Flow::kJump;
    if (!is_jump && instruction.flow != Flow::kCall) continue;
    const binary::AddressRange range{instruction.address,
                                     instruction.size * (instruction.has_delay_slot ? 2U : 1U)};
    if (const auto target = instruction.target) {
      const bool stays =
          is_jump ? routine.contains(*target) : reads_program_counter(instruction, routine);
      if (!stays) sites.push_back({range, Value::constant(*target), is_jump, true});
      continue;
    }
    if (!tracer) tracer.emplace(binary, routine, code);
    const Destinations destinations = tracer->destinations_of(index);
    for (const Value& known : destinations.known) sites.push_back({range, known, is_jump});
    if (destinations.unknown) sites.push_back({range, Value(), is_jump});
  }
  return sites;
}

}  // namespace

std::vector<std::vector<Site>> find_sites(const binary::Binary& binary,
                                          const std::vector<Routine>& routines) {
  std::vector<std::vector<Site>> sites(routines.size());
  Progress progress("reading machine code", routines.size());
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min(core_count(), routines.size()), [&](std::size_t /*worker*/) {
    binary::Disassembler disassembler(binary.target());
    std::vector<Instruction> code;
    for (std::size_t index = next++; index < routines.size(); index = next++) {
      const Routine& routine = routines[index];
      progress.advance();
      if (routine.function && !routine.function->foreign_isa.empty()) continue;
      decode(binary, disassembler, routine.parts, code);
      sites[index] = sites_in(binary, routine, code);
    }
  });
  return sites;
}

}  // namespace sonde::callgraph
