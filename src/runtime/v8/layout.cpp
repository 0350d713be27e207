#include "runtime/v8/layout.h"

#include <algorithm>
#include <string_view>

namespace sonde::runtime::v8 {
namespace {

struct KnownVersion {
  unsigned number;
  std::string_view bytecode_sizes;  // for builds that do not export them; a digit of base 32 each
};

constexpr unsigned version(unsigned major, unsigned minor) { return 100 * major + minor; }

constexpr std::string_view kBytecodeSizesOf24 =
    "111112345562121111124442222322211123334242244424443443533444545333333333333333"
    "333333333222211222245545653455564455333333333122211541241434233331114222222222"
    "242222222222224423521111211245441221111111111111111111111357979313111113777333"
    "3533311125557373377737774775955777878555555555555555555555555333311333379979b9"
    "579979669955555555513331176136165635555111733333333337333333333333773593111131"
    "137977133111111111111111111111159dhbf515111115ddd555595551112999d5d55ddd5ddd6d"
    "d9h99dddede9999999999999999999999995555115555dhhdhlh9dhhbfaahh999999999155511b"
    "a15a1a9a59999111d5555555555d555555555555dd59h511115115dhdd15511111111111111111";

constexpr std::string_view kBytecodeSizesOf25 =
    "11111234556212111112444222232221112333424224442444344353344454523333333333334333"
    "33333333322221122224554565345556445533333333312221154124143423333311142222222222"
    "42222222222224423524111121124544122111111111111111111111135797931311111377733335"
    "3331112555737337773777477595577787835555555555556555555555555333311333379979b957"
    "99796699555555555133311761361656355555111733333333337333333333333773593711113113"
    "7977133111111111111111111111159dhbf515111115ddd555595551112999d5d55ddd5ddd6dd9h9"
    "9dddede5999999999999a9999999999995555115555dhhdhlh9dhhbfaahh999999999155511ba15a"
    "1a9a599999111d5555555555d555555555555dd59h5d11115115dhdd15511111111111111111";
constexpr std::string_view kBytecodeSizesOf26 =
    "11111234556212111112444222232221112333424224442444344353344454533333333333334333"
    "33333333322221122224554565345556445534444443312221154124143423333311142222222222"
    "42222222222224423525111121124544122111111111111111111111135797931311111377733335"
    "3331112555737337773777477595577787855555555555556555555555555333311333379979b957"
    "99796699555555555133311761361656355555111733333333337333333333333773593911113113"
    "7977132111111111111111111111159dhbf515111115ddd555595551112999d5d55ddd5ddd6dd9h9"
    "9dddede9999999999999a9999999999995555115555dhhdhlh9dhhbfaahh977777799155511ba15a"
    "1a9a599999111d5555555555d555555555555dd59h5h11115115dhdd15211111111111111111";

// Those of Node 18 to 26. Node 18 and 19 had two each.
constexpr KnownVersion kKnownVersions[] = {{version(10, 1), {}},
                                           {version(10, 2), {}},
                                           {version(10, 7), {}},
                                           {version(10, 8), {}},
                                           {version(11, 3), {}},
                                           {version(11, 8), {}},
                                           {version(12, 4), {}},
                                           {version(12, 9), {}},
                                           {version(13, 6), kBytecodeSizesOf24},
                                           {version(14, 1), kBytecodeSizesOf25},
                                           {version(14, 6), kBytecodeSizesOf26}};

// The numbers that a build exports about itself. None of those that are asked for is 0.
class Constants {
 public:
  Constants(const Exports& exports, Memory& memory) : exports_(exports), memory_(memory) {}

  std::uint16_t find(const char* symbol, std::uint16_t otherwise = 0) const {
    const std::uint64_t address = exports_.find(symbol).start;
    return address != 0 ? memory_.read<std::uint16_t>(address) : otherwise;
  }
  std::uint16_t require(const char* symbol) {
    const std::uint16_t value = find(symbol);
    has_all_ &= value != 0;
    return value;
  }
  bool has_all() const { return has_all_; }

 private:
  const Exports& exports_;
  Memory& memory_;
  bool has_all_ = true;
};

// The symbol of a field ends in its type, which changes often. So such a field is found from a
// neighbour whose symbol has stayed.
void read_function_offsets(Constants& constants, Offsets& offsets) {
  constexpr unsigned kFixedFieldsOfScope = 3;
  const unsigned flags = constants.require("v8dbg_class_SharedFunctionInfo__flags__int");
  const bool has_wrapper = constants.find("v8dbg_type_BytecodeWrapper__BYTECODE_WRAPPER_TYPE") != 0;
  offsets.function_shared = constants.require("v8dbg_class_JSFunction__shared__SharedFunctionInfo");
  offsets.shared_scope = flags - 4 * kWord;
  offsets.shared_script = flags - 2 * kWord;
  offsets.has_start_before_locals =
      constants.require("v8dbg_scopeinfo_idx_first_vars") > kFixedFieldsOfScope;
  offsets.bytecode_positions = (has_wrapper ? 3 : 4) * kWord;
  offsets.bytecode_start = constants.require("v8dbg_class_BytecodeArray__data__uintptr_t");
}

// V8 11 exports little of its Code. Up to 11.3, that starts with a pointer to its relocations.
void read_code_offsets(Constants& constants, unsigned number, Offsets& offsets) {
  const bool has_relocations = number <= version(11, 3);
  offsets.has_separate_code = number >= version(11, 3);
  offsets.instructions_start = constants.require(
      offsets.has_separate_code ? "v8dbg_class_InstructionStream__instruction_start__uintptr_t"
                                : "v8dbg_class_Code__instruction_start__uintptr_t");
  offsets.code_metadata = (has_relocations ? 2 : 1) * kWord;
  offsets.code_positions = offsets.code_metadata + kWord;
  offsets.code_start = constants.find("v8dbg_class_Code__instruction_start__Address",
                                      offsets.code_positions + 2 * kWord);
  offsets.code_flags =
      constants.find("v8dbg_class_Code__flags__uint32_t", offsets.code_start + kWord);
  offsets.code_size = constants.find("v8dbg_class_Code__instruction_size__int",
                                     offsets.code_flags + (has_relocations ? 8 : 4));
  offsets.literals_index = constants.find("v8dbg_DeoptimizationDataLiteralArrayIndex", 2);
  offsets.shared_index = constants.find("v8dbg_DeoptimizationDataInliningPositionsIndex", 7) - 1;
  offsets.is_shared_wrapped =
      constants.find("v8dbg_type_SharedFunctionInfoWrapper__SHARED_FUNCTION_INFO_WRAPPER_TYPE") !=
      0;
}

Types read_types(Constants& constants) {
  return {
      .shared = constants.require("v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"),
      .scope = constants.require("v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE"),
      .script = constants.require("v8dbg_type_Script__SCRIPT_TYPE"),
      .debug_info = constants.require("v8dbg_type_DebugInfo__DEBUG_INFO_TYPE"),
      .bytecode = constants.require("v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE"),
      .interpreter_data = constants.require("v8dbg_type_InterpreterData__INTERPRETER_DATA_TYPE"),
      .code = constants.require("v8dbg_type_Code__CODE_TYPE"),
      .oddball = constants.require("v8dbg_type_Oddball__ODDBALL_TYPE")};
}

void find_bytecode_sizes(const Exports& exports, Memory& memory, std::string_view digits,
                         Layout& layout) {
  const AddressRange table =
      exports.find("_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE");
  const std::uint64_t count =
      (table.start != 0 ? table.end - table.start : digits.size()) / Layout::kOperandScales;
  if (count > std::size(layout.bytecode_sizes[0])) return;
  for (unsigned scale = 0; scale < Layout::kOperandScales; ++scale) {
    std::uint8_t* sizes = layout.bytecode_sizes[scale];
    if (table.start != 0) {
      memory.copy(sizes, table.start + scale * count, count);
      continue;
    }
    for (std::uint64_t index = 0; index < count; ++index) {
      const char digit = digits[scale * count + index];
      sizes[index] = digit <= '9' ? digit - '0' : digit - 'a' + 10;
    }
  }
}

}  // namespace

bool holds_v8(const Exports& exports) { return exports.find("_ZN2v82V810GetVersionEv").start != 0; }

void read_layout(const Exports& exports, Memory& memory, Layout& layout) {
  Constants constants(exports, memory);
  layout.major = constants.find("_ZN2v88internal7Version6major_E");
  layout.minor = constants.find("_ZN2v88internal7Version6minor_E");
  const auto* known =
      std::ranges::find(kKnownVersions, version(layout.major, layout.minor), &KnownVersion::number);
  if (known == std::end(kKnownVersions)) return;

  read_function_offsets(constants, layout.offsets);
  read_code_offsets(constants, known->number, layout.offsets);
  layout.types = read_types(constants);
  // Early releases of a version may not export it.
  layout.baseline_kind = constants.find("v8dbg_CodeKindBaseline", layout.major < 12 ? 11 : 10);
  layout.position_flag_bits = layout.major < 14 ? 1 : 2;
  // A frame has its type there as a small integer of 32 bits.
  layout.webassembly_marker = 2 * constants.require("v8dbg_frametype_WasmFrame");
  find_bytecode_sizes(exports, memory, known->bytecode_sizes, layout);
  // A build with compressed pointers has the same version, and other offsets.
  layout.is_supported = constants.require("v8dbg_TaggedSize") == kWord && constants.has_all();
}

}  // namespace sonde::runtime::v8
