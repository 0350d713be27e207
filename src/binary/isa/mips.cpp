#include <array>

#include "binary/isa/rules.h"

namespace sonde::binary {
namespace {

using namespace rule;

constexpr Register kReturnAddress = 31;
constexpr std::uint64_t kInstructionSize = 4;

std::int64_t upper_half(std::int64_t immediate) {
  constexpr int kLowBits = 16;
  return static_cast<std::int32_t>(immediate << kLowBits);
}

void load_upper(const Operands& in, Instruction& out) {
  set_constant(out, in.reg(0), upper_half(in.imm(1)));
}

void add_upper(const Operands& in, Instruction& out) {
  set(out, in.reg(0), {.base = in.reg(1), .offset = upper_half(in.imm(2))});
}

void add_upper_to_pc(const Operands& in, Instruction& out) {
  set_constant(out, in.reg(0), out.address + upper_half(in.imm(1)));
}

void add_to_pc(const Operands& in, Instruction& out) {
  set_constant(out, in.reg(0), out.address + in.imm(1));
}

void or_registers(const Operands& in, Instruction& out) {
  if (in.reg(2) == kNoRegister) copy(in, out);
  // Loongson's no-op is `or at, at, zero`.
  if (in.reg(2) == kNoRegister && in.reg(0) == in.reg(1)) pad(in, out);
}

void or_immediate(const Operands& in, Instruction& out) {
  set(out, Effect::Kind::kOr, in.reg(0), {.base = in.reg(1), .offset = in.imm(2)});
}

void subtract(const Operands& in, Instruction& out) {
  set(out, Effect::Kind::kSubtract, in.reg(0), {in.reg(1), in.reg(2)});
}

void shift_or_pad(const Operands& in, Instruction& out) {
  if (in.reg(0) == kNoRegister) pad(in, out);
}

// Absolute 64-bit addresses are built 16 bits at a time.
template <int kMore>
void shift_left(const Operands& in, Instruction& out) {
  set(out, Effect::Kind::kShiftLeft, in.reg(0), {.base = in.reg(1), .offset = in.imm(2) + kMore});
}

void add_scaled(const Operands& in, Instruction& out) {
  set(out, in.reg(0), {in.reg(2), kAnyRegister});
}

void branch_if_equal(const Operands& in, Instruction& out) {
  out.conditional = in.reg(0) != in.reg(1);
}

void branch_if_not_negative(const Operands& in, Instruction& out) {
  out.conditional = in.reg(0) != kNoRegister;
}

void always(const Operands& /*in*/, Instruction& out) { out.conditional = false; }
void likely(const Operands& /*in*/, Instruction& out) { out.slot_only_if_taken = true; }

void link(const Operands& in, Instruction& out) {
  out.flow = Flow::kCall;
  out.target = out.address + in.imm(in.size() - 1);
}

void jump_within_region(const Operands& in, Instruction& out) {
  constexpr std::uint64_t kRegionSize = std::uint64_t{1} << 28;
  out.conditional = false;
  out.target = ((out.address + kInstructionSize) & -kRegionSize) + in.imm(0);
}

void jump_to(Instruction& out, Register base, std::int64_t offset) {
  transfer(out, base == kReturnAddress ? Flow::kReturn : Flow::kJump,
           {.base = base, .offset = offset});
}

void jump_register(const Operands& in, Instruction& out) { jump_to(out, in.reg(0), in.imm(1)); }

void call_register(const Operands& in, Instruction& out) {
  transfer(out, Flow::kCall, {.base = in.reg(0), .offset = in.imm(1)});
}

// R6 has no `jr`, but links to the zero register.
void jump_and_link_register(const Operands& in, Instruction& out) {
  if (in.reg(0) == kNoRegister) return jump_to(out, in.reg(1), 0);
  transfer(out, Flow::kCall, {in.reg(1)});
}

constexpr auto kRules = std::to_array<Rule>({
    {"LUi", load_upper},
    {"AUI DAUI", add_upper},
    {"AUIPC", add_upper_to_pc},
    {"ADDIUPC", add_to_pc},
    {"ADDiu DADDiu ADDi DADDi", add_immediate},
    {"ADDu DADDu ADD DADD", add_registers},
    {"LSA_R6 DLSA_R6", add_scaled},
    {"SUBu DSUBu", subtract},
    {"OR", or_registers},
    {"ORi", or_immediate},
    {"SLL", shift_or_pad},
    {"DSLL", shift_left<0>},
    {"DSLL32", shift_left<32>},
    {"LW LD", load},
    {"SW SD", store},
    {"BEQ BEQL", branch_if_equal},
    {"BGEZ BGEZAL", branch_if_not_negative},
    {"BC BAL BALC", always},
    {"BEQL BNEL BGEZL BGTZL BLEZL BLTZL BC1FL BC1TL", likely},
    {"BAL BALC BGEZAL BLTZAL BGEZALL BLTZALL BEQZALC BNEZALC BGEZALC BGTZALC BLEZALC BLTZALC",
     link},
    {"J JAL JALX", jump_within_region},
    {"JR JR64 JR_HB JR_HB64 JR_HB_R6 JR_HB64_R6 JIC JIC64", jump_register},
    {"JIALC JIALC64", call_register},
    {"JALR JALR64 JALR_HB JALR_HB64", jump_and_link_register},
});

}  // namespace

std::span<const Rule> mips_rules() { return kRules; }

}  // namespace sonde::binary
