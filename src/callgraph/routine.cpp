#include "callgraph/routine.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "callgraph/abi.h"

namespace sonde::callgraph {
namespace {

using binary::AddressRange;
using binary::Flow;
using binary::Function;
using binary::Instruction;

// Follows a gap from one instruction to the next, to tell where a function ends.
class Boundaries {
 public:
  explicit Boundaries(const Abi& abi) : abi_(abi) {}

  bool starts_function(const Instruction& instruction) const {
    if (!after_barrier_ || instruction.address <= furthest_branch_) return false;
    // The cases of a switch are reached by no branch, but they make no new frame.
    return !has_switch_ || is_prologue(instruction);
  }

  void pass(const Instruction& instruction) {
    if (std::exchange(in_delay_slot_, instruction.has_delay_slot)) return;
    if (instruction.flow == Flow::kPadding) return;
    const bool jumps = instruction.flow == Flow::kJump;
    after_barrier_ = instruction.is_barrier();
    has_frame_ |= is_prologue(instruction) && instruction.effect.reg != abi_.slot_base;
    has_switch_ |= jumps && !instruction.target && instruction.operand.base != abi_.entry;
    // Without a condition it may be a tail call, but those do not go to the very next blocks.
    const bool is_near =
        instruction.target && *instruction.target - instruction.address < kLoopEntryReach;
    if (jumps && instruction.target && (instruction.conditional || (has_frame_ && is_near))) {
      furthest_branch_ = std::max(furthest_branch_, *instruction.target);
    }
  }

  bool in_delay_slot() const { return in_delay_slot_; }

 private:
  static constexpr std::uint64_t kLoopEntryReach = 4096;

  bool is_prologue(const Instruction& instruction) const {
    const binary::Effect& effect = instruction.effect;
    if (effect.stack_change < 0) return true;
    if (effect.kind != binary::Effect::Kind::kSet) return false;
    if (effect.reg == abi_.slot_base) return effect.sum.base == binary::kNoRegister;
    return effect.reg == abi_.stack && effect.sum.base == abi_.stack && effect.sum.offset < 0;
  }

  Abi abi_;
  std::uint64_t furthest_branch_ = 0;
  bool after_barrier_ = false;
  bool in_delay_slot_ = false;
  bool has_frame_ = false;
  bool has_switch_ = false;
};

}  // namespace

bool Routine::contains(std::uint64_t address) const {
  return std::ranges::any_of(parts,
                             [&](const AddressRange& part) { return part.contains(address); });
}

std::optional<std::string_view> veneer_target(std::string_view symbol) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kPatterns = {{
      {".pic.", ""},
      {"__LA25Thunk_", ""},
      {"__AArch64ADRPThunk_", ""},
      {"__AArch64AbsLongThunk_", ""},
      {"__", "_veneer"},
  }};
  for (const auto& [prefix, suffix] : kPatterns) {
    const std::size_t frame = prefix.size() + suffix.size();
    if (symbol.size() > frame && symbol.starts_with(prefix) && symbol.ends_with(suffix)) {
      return symbol.substr(prefix.size(), symbol.size() - frame);
    }
  }
  return std::nullopt;
}

std::vector<Routine> list_routines(const binary::Binary& binary) {
  std::vector<Routine> routines;
  std::unordered_map<const Function*, std::vector<AddressRange>> cold_halves;
  for (const Function& function : binary.functions()) {
    if (function.kind == binary::FunctionKind::kStub || veneer_target(function.symbol)) continue;
    if (const Function* warm = binary.warm_half_of(function)) {
      cold_halves[warm].push_back(function);
    } else {
      routines.push_back({&function, {function}});
    }
  }
  for (Routine& routine : routines) {
    const auto cold = cold_halves.find(routine.function);
    if (cold != cold_halves.end())
      std::ranges::copy(cold->second, std::back_inserter(routine.parts));
  }
  return routines;
}

std::vector<AddressRange> find_gaps(const binary::Binary& binary) {
  std::vector<AddressRange> gaps;
  const auto add = [&](std::uint64_t start, std::uint64_t end) {
    const std::string_view bytes = start < end ? binary.bytes_at(start, end - start) : "";
    if (bytes.find_first_not_of('\0') != std::string_view::npos)
      gaps.push_back({start, bytes.size()});
  };
  const auto functions = binary.functions();
  auto next = functions.begin();
  for (const binary::Section& section : binary.layout().sections) {
    if (!section.executable) continue;
    std::uint64_t covered = section.address;
    for (; next != functions.end() && next->address < section.end(); ++next) {
      add(covered, next->address);
      covered = next->end();
    }
    add(covered, section.end());
  }
  return gaps;
}

std::vector<Routine> split_gap(const binary::Binary& binary, binary::Disassembler& disassembler,
                               const AddressRange& gap, const std::vector<std::uint64_t>& called) {
  const std::string_view code = binary.bytes_at(gap.address, gap.size);
  const Abi abi = abi_of(binary.target());
  std::vector<Routine> routines;
  Boundaries boundaries(abi);
  for (std::size_t at = 0; at < code.size();) {
    const Instruction instruction = disassembler.decode(code.substr(at), gap.address + at);
    at += instruction.size;
    const bool is_filler = instruction.flow == Flow::kPadding ||
                           instruction.flow == Flow::kInvalid || instruction.flow == Flow::kTrap;
    const bool may_start = !is_filler && !boundaries.in_delay_slot();
    if (std::ranges::binary_search(called, instruction.address) ||
        (may_start && (routines.empty() || boundaries.starts_function(instruction)))) {
      routines.push_back({nullptr, {{instruction.address, 0}}});
      boundaries = Boundaries(abi);
    }
    if (routines.empty()) continue;
    routines.back().parts[0].size = instruction.end() - routines.back().entry();
    boundaries.pass(instruction);
  }
  return routines;
}

}  // namespace sonde::callgraph
