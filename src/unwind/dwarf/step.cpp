#include "unwind/dwarf/step.h"

#include "unwind/dwarf/expression.h"

namespace sonde::unwind::dwarf {
namespace {

struct Frame {
  const Isa& isa;
  const Row& row;
  const Memory& memory;
  const Registers& registers;

  Outcome copy(std::uint64_t number, std::uint64_t& value) const {
    if (!registers.knows(number)) return Outcome::kUnknownRegister;
    value = registers[number];
    return Outcome::kStepped;
  }

  Outcome load(std::uint64_t address, std::uint64_t& value) const {
    return memory.read(address, value) ? Outcome::kStepped : Outcome::kUnreadable;
  }

  Outcome find_cfa(std::uint64_t& cfa) const {
    if (row.cfa.is_expression) {
      return evaluate(row.section, row.cfa.expression, registers, memory, nullptr, cfa);
    }
    const Outcome outcome = copy(row.cfa.base, cfa);
    cfa = isa.wrap(cfa + row.cfa.offset);
    return outcome;
  }

  Outcome recover(unsigned number, std::uint64_t cfa, std::uint64_t& value) const {
    const RegisterRule& rule = row.registers[number];
    const std::uint64_t near_cfa = isa.wrap(cfa + rule.operand);
    switch (rule.kind) {
      case RegisterRule::kUnchanged:
        return copy(number, value);
      case RegisterRule::kInRegister:
        return copy(rule.operand, value);
      case RegisterRule::kUndefined:
        return Outcome::kUnknownRegister;
      case RegisterRule::kIsOffset:
        value = near_cfa;
        return Outcome::kStepped;
      case RegisterRule::kSavedAtOffset:
        if (number != row.return_column && was_popped(near_cfa, registers[isa.stack_pointer])) {
          return copy(number, value);
        }
        return load(near_cfa, value);
      case RegisterRule::kIsExpression:
      case RegisterRule::kSavedAtExpression: {
        const Outcome outcome = evaluate(row.section, rule.operand, registers, memory, &cfa, value);
        if (outcome != Outcome::kStepped || rule.kind == RegisterRule::kIsExpression)
          return outcome;
        return load(value, value);
      }
    }
    return Outcome::kBadRule;
  }
};

Rule compact_realigned(const Isa& isa, const Row& row) {
  const RegisterRule& saved = row.registers[isa.frame_pointer];
  std::int64_t displacement = 0;
  const bool fits =
      is_load_from_register(row.section, row.cfa.expression, isa.frame_pointer, displacement) &&
      displacement <= 0 && displacement >= -Rule::kMaxOffset &&
      saved.kind == RegisterRule::kSavedAtExpression &&
      is_register_value(row.section, saved.operand, isa.frame_pointer);
  return fits ? Rule(Rule::kRealigned, -displacement) : Rule(Rule::kComplex);
}

}  // namespace

Outcome step(const Isa& isa, const Row& row, const Memory& memory, Registers& registers) {
  if (row.registers[row.return_column].kind == RegisterRule::kUndefined) return Outcome::kRoot;
  const Frame frame{isa, row, memory, registers};
  std::uint64_t cfa = 0;
  if (const Outcome outcome = frame.find_cfa(cfa); outcome != Outcome::kStepped) return outcome;

  Registers caller{};
  caller.set(isa.stack_pointer, cfa);
  for (unsigned number = 0; number < kRegisterCount; ++number) {
    if (number == isa.stack_pointer && row.registers[number].kind == RegisterRule::kUnchanged) {
      continue;
    }
    std::uint64_t value = 0;
    const Outcome outcome = frame.recover(number, cfa, value);
    if (outcome == Outcome::kStepped) {
      caller.set(number, value);
    } else if (number == row.return_column) {
      return outcome;
    }
  }
  caller.set(isa.program_counter, caller[row.return_column]);
  registers = caller;
  return Outcome::kStepped;
}

Rule compact(const Isa& isa, const Row& row) {
  const std::int64_t word = isa.word_size;
  const RegisterRule& return_address = row.registers[row.return_column];
  if (return_address.kind == RegisterRule::kUndefined) return Rule(Rule::kRoot);
  if (row.is_signal_frame || row.registers[isa.stack_pointer].kind != RegisterRule::kUnchanged ||
      return_address.kind != RegisterRule::kSavedAtOffset || return_address.operand != -word) {
    return Rule(Rule::kComplex);
  }
  if (row.cfa.is_expression) return compact_realigned(isa, row);

  const bool from_sp = row.cfa.base == isa.stack_pointer;
  if ((!from_sp && row.cfa.base != isa.frame_pointer) || row.cfa.offset < word ||
      row.cfa.offset > Rule::kMaxOffset) {
    return Rule(Rule::kComplex);
  }
  const Rule::Kind kind = from_sp ? Rule::kFromStackPointer : Rule::kFromFramePointer;
  const RegisterRule& saved = row.registers[isa.frame_pointer];
  if (saved.kind == RegisterRule::kUnchanged) return Rule(kind, row.cfa.offset);
  const bool has_slot = saved.kind == RegisterRule::kSavedAtOffset && saved.operand < 0 &&
                        saved.operand >= -word * Rule::kMaxSlot && saved.operand % word == 0;
  return has_slot ? Rule(kind, row.cfa.offset, -saved.operand / word) : Rule(Rule::kComplex);
}

}  // namespace sonde::unwind::dwarf
