#include "unwind/dwarf/row.h"

namespace sonde::unwind::dwarf {
namespace {

// DW_CFA_*. The first three carry an operand in their low six bits.
enum Instruction : std::uint8_t {
  kAdvance = 0x40,
  kOffset = 0x80,
  kRestore = 0xc0,

  kNop = 0x00,
  kSetLocation = 0x01,
  kAdvance1 = 0x02,
  kAdvance2 = 0x03,
  kAdvance4 = 0x04,
  kOffsetExtended = 0x05,
  kRestoreExtended = 0x06,
  kUndefined = 0x07,
  kSameValue = 0x08,
  kRegister = 0x09,
  kRememberState = 0x0a,
  kRestoreState = 0x0b,
  kDefineCfa = 0x0c,
  kDefineCfaRegister = 0x0d,
  kDefineCfaOffset = 0x0e,
  kDefineCfaExpression = 0x0f,
  kExpression = 0x10,
  kOffsetExtendedSigned = 0x11,
  kDefineCfaSigned = 0x12,
  kDefineCfaOffsetSigned = 0x13,
  kValueOffset = 0x14,
  kValueOffsetSigned = 0x15,
  kValueExpression = 0x16,
  kNegateSignedWithPc = 0x2c,  // AArch64
  kNegateSigned = 0x2d,
  kArgumentsSize = 0x2e,
  kNegativeOffsetExtended = 0x2f,
};
constexpr std::uint8_t kOperandBits = 0x3f;

// Compilers nest remembered states one deep.
constexpr unsigned kMaxRemembered = 4;

class Interpreter {
 public:
  Interpreter(const FrameSection& section, const Fde& fde, std::uint64_t pc, Rules& rules)
      : section_(section), fde_(fde), pc_(pc), location_(fde.start), rules_(rules) {}

  bool run() {
    if (!run(fde_.initial)) return false;
    initial_ = rules_;
    return run(fde_.own);
  }

 private:
  // Left uninitialised until it is used.
  union Remembered {
    Remembered() {}
    Rules rules;
  };

  bool run(const Fde::Program& program) {
    Cursor code(section_, program.offset, section_.word_size);
    code.limit(program.size);
    while (!code.at_end() && location_ <= pc_) {
      const std::uint8_t instruction = code.byte();
      const std::uint8_t operand = instruction & kOperandBits;
      switch (instruction & ~kOperandBits) {
        case kAdvance:
          advance(operand);
          break;
        case kOffset:
          set(operand, RegisterRule::kSavedAtOffset, scaled(code.uleb()));
          break;
        case kRestore:
          restore(operand);
          break;
        default:
          execute(instruction, code);
      }
    }
    return code.ok();
  }

  void execute(std::uint8_t instruction, Cursor& code) {
    CfaRule& cfa = rules_.cfa;
    switch (instruction) {
      case kNop:
      // Every return address is stripped, signed or not.
      case kNegateSigned:
      case kNegateSignedWithPc:
        break;
      case kArgumentsSize:
        code.uleb();
        break;
      case kSetLocation:
        location_ = code.pointer(fde_.pointer_encoding);
        break;
      case kAdvance1:
        advance(code.byte());
        break;
      case kAdvance2:
        advance(code.read<std::uint16_t>());
        break;
      case kAdvance4:
        advance(code.read<std::uint32_t>());
        break;
      case kRememberState:
        if (depth_ == kMaxRemembered) return code.fail();
        remembered_[depth_++].rules = rules_;
        break;
      case kRestoreState:
        if (depth_ == 0) return code.fail();
        rules_ = remembered_[--depth_].rules;
        break;
      case kDefineCfa:
        set_cfa_base(code.uleb());
        cfa.offset = static_cast<std::int64_t>(code.uleb());
        break;
      case kDefineCfaSigned:
        set_cfa_base(code.uleb());
        cfa.offset = scaled(code.sleb());
        break;
      case kDefineCfaRegister:
        set_cfa_base(code.uleb());
        break;
      case kDefineCfaOffset:
        cfa.offset = static_cast<std::int64_t>(code.uleb());
        break;
      case kDefineCfaOffsetSigned:
        cfa.offset = scaled(code.sleb());
        break;
      case kDefineCfaExpression:
        cfa.is_expression = true;
        cfa.expression = skip_expression(code);
        break;
      default:
        execute_for_register(instruction, code.uleb(), code);
    }
  }

  void execute_for_register(std::uint8_t instruction, std::uint64_t number, Cursor& code) {
    using Rule = RegisterRule;
    switch (instruction) {
      case kRestoreExtended:
        return restore(number);
      case kUndefined:
        return set(number, Rule::kUndefined, 0);
      case kSameValue:
        return set(number, Rule::kUnchanged, 0);
      case kRegister:
        return set(number, Rule::kInRegister, code.uleb());
      case kOffsetExtended:
        return set(number, Rule::kSavedAtOffset, scaled(code.uleb()));
      case kOffsetExtendedSigned:
        return set(number, Rule::kSavedAtOffset, scaled(code.sleb()));
      case kNegativeOffsetExtended:
        return set(number, Rule::kSavedAtOffset, scaled(-code.uleb()));
      case kValueOffset:
        return set(number, Rule::kIsOffset, scaled(code.uleb()));
      case kValueOffsetSigned:
        return set(number, Rule::kIsOffset, scaled(code.sleb()));
      case kExpression:
        return set(number, Rule::kSavedAtExpression, skip_expression(code));
      case kValueExpression:
        return set(number, Rule::kIsExpression, skip_expression(code));
      default:
        return code.fail();
    }
  }

  static std::size_t skip_expression(Cursor& code) {
    const std::size_t start = code.offset();
    code.skip(code.uleb());
    return start;
  }

  // Unsigned, so that damaged operands wrap around instead of overflowing.
  std::int64_t scaled(std::uint64_t factor) const {
    return static_cast<std::int64_t>(factor * fde_.data_alignment);
  }
  void advance(std::uint64_t steps) { location_ += steps * fde_.code_alignment; }

  void set_cfa_base(std::uint64_t number) {
    rules_.cfa.is_expression = false;
    rules_.cfa.base = number < kRegisterCount ? number : kRegisterCount;
  }
  void set(std::uint64_t number, RegisterRule::Kind kind, std::int64_t operand) {
    if (number < kRegisterCount) rules_.registers[number] = {kind, operand};
  }
  void restore(std::uint64_t number) {
    if (number < kRegisterCount) rules_.registers[number] = initial_.registers[number];
  }

  const FrameSection& section_;
  const Fde& fde_;
  const std::uint64_t pc_;
  std::uint64_t location_;
  Rules& rules_;
  Rules initial_;
  Remembered remembered_[kMaxRemembered];
  unsigned depth_ = 0;
};

}  // namespace

bool compute_row(const FrameSection& section, const Fde& fde, std::uint64_t pc, Row& row) {
  if (fde.return_column >= kRegisterCount) return false;
  row = Row{{}, section, static_cast<unsigned>(fde.return_column), fde.is_signal_frame, fde.start};
  return Interpreter(section, fde, pc, row).run();
}

}  // namespace sonde::unwind::dwarf
