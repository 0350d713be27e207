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

  // Where GCC realigns the stack, its rules count from the frame pointer. It leaves them in force
  // after the epilogue has restored that, and with it all other registers.
  bool has_left_realigned_frame(std::uint64_t cfa) const {
    const RegisterRule& saved = row.registers[isa.frame_pointer];
    if (row.cfa.is_expression || saved.kind != RegisterRule::kSavedAtExpression ||
        !is_register_value(row.section, saved.operand, isa.frame_pointer)) {
      return false;
    }
    const std::uint64_t fp = registers[isa.frame_pointer];
    return fp < registers[isa.stack_pointer] || fp >= cfa;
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
      case RegisterRule::kSavedAtExpression:
        if (number != row.return_column && has_left_realigned_frame(cfa))
          return copy(number, value);
        [[fallthrough]];
      case RegisterRule::kIsExpression: {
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

bool is_whole_words(const Isa& isa, std::int64_t bytes, std::int64_t most_words) {
  return bytes >= 0 && bytes % isa.word_size == 0 && bytes / isa.word_size <= most_words;
}

}  // namespace

Outcome step(const Isa& isa, const Row& row, const Memory& memory, Registers& registers) {
  if (row.return_column > isa.program_counter) return Outcome::kBadRule;
  if (row.registers[row.return_column].kind == RegisterRule::kUndefined) return Outcome::kRoot;
  const Frame frame{isa, row, memory, registers};
  std::uint64_t cfa = 0;
  if (const Outcome outcome = frame.find_cfa(cfa); outcome != Outcome::kStepped) return outcome;

  Registers caller{};
  caller.set(isa.stack_pointer, cfa);
  for (unsigned number = 0; number <= isa.program_counter; ++number) {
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
  std::uint64_t pc = caller[row.return_column];
  if (isa.has_link_register() && !row.is_signal_frame) {
    pc = isa.strip(pc);
    caller.forget(isa.link_register);  // the call overwrote it
    // The unwind data of glibc's lazy binding puts the CFA below what the PLT has pushed. The
    // caller's stack starts above the saved return address.
    const RegisterRule& saved = row.registers[row.return_column];
    if (saved.kind == RegisterRule::kSavedAtOffset && saved.operand >= 0) {
      caller.set(isa.stack_pointer, cfa + saved.operand + isa.word_size);
    }
  }
  caller.set(isa.program_counter, pc);
  registers = caller;
  return Outcome::kStepped;
}

Rule compact(const Isa& isa, const Row& row) {
  if (row.return_column > isa.program_counter) return Rule(Rule::kComplex);
  const std::int64_t word = isa.word_size;
  const RegisterRule& return_address = row.registers[row.return_column];
  if (return_address.kind == RegisterRule::kUndefined) return Rule(Rule::kRoot);
  const std::int64_t gap = -return_address.operand - word;
  if (row.is_signal_frame || row.registers[isa.stack_pointer].kind != RegisterRule::kUnchanged ||
      return_address.kind != RegisterRule::kSavedAtOffset ||
      !is_whole_words(isa, gap, isa.has_link_register() ? Rule::kMaxWords : 0)) {
    return Rule(Rule::kComplex);
  }
  if (row.cfa.is_expression) {
    return isa.has_link_register() ? Rule(Rule::kComplex) : compact_realigned(isa, row);
  }

  const bool from_sp = row.cfa.base == isa.stack_pointer;
  if ((!from_sp && row.cfa.base != isa.frame_pointer) || row.cfa.offset < gap + word ||
      row.cfa.offset > Rule::kMaxOffset) {
    return Rule(Rule::kComplex);
  }
  std::int64_t slot = 0;
  if (const RegisterRule& saved = row.registers[isa.frame_pointer];
      saved.kind != RegisterRule::kUnchanged) {
    const std::int64_t below_top = -saved.operand - gap;
    if (saved.kind != RegisterRule::kSavedAtOffset || below_top == 0 ||
        !is_whole_words(isa, below_top, Rule::kMaxSlot)) {
      return Rule(Rule::kComplex);
    }
    slot = below_top / word;
  }
  const Rule::Kind kind = from_sp ? Rule::kFromStackPointer : Rule::kFromFramePointer;
  const std::int64_t offset = row.cfa.offset - gap;
  if (!isa.has_link_register()) return Rule(kind, offset, slot);
  return is_whole_words(isa, offset, Rule::kMaxWords)
             ? Rule::with_gap(kind, offset / word, gap / word, slot)
             : Rule(Rule::kComplex);
}

}  // namespace sonde::unwind::dwarf
