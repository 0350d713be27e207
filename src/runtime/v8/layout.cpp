#include "runtime/v8/layout.h"

#include <algorithm>
#include <string_view>

namespace sonde::runtime::v8 {
namespace {

struct KnownVersion {
  std::uint16_t major;
  std::uint16_t minor;
  Offsets offsets;
  std::string_view bytecode_sizes;  // for builds that do not export them; a digit of base 32 each
};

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

constexpr Offsets kOffsetsFrom24 = {32, 24, 40, true, 24, 64, 32, true, 8, 16, 52, 56, 3, 7, true};

// Those of Node 18, 20, 22, 24, 25 and 26.
constexpr KnownVersion kKnownVersions[] = {
    {10, 2, {24, 16, 32, false, 32, 56, 128, false, 16, 24, 48, 40, 2, 6, false}, {}},
    {11, 3, {24, 16, 32, false, 32, 54, 16, true, 16, 24, 48, 56, 2, 6, false}, {}},
    {12, 4, {32, 16, 32, false, 24, 64, 32, true, 8, 16, 48, 52, 2, 6, false}, {}},
    {13, 6, kOffsetsFrom24, kBytecodeSizesOf24},
    {14, 1, kOffsetsFrom24, kBytecodeSizesOf25},
    {14, 6, kOffsetsFrom24, kBytecodeSizesOf26}};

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
  bool has_all = true;
  const auto constant = [&](const char* symbol) {
    const std::uint64_t address = exports.find(symbol).start;
    const std::uint16_t value = address != 0 ? memory.read<std::uint16_t>(address) : 0;
    has_all &= value != 0;
    return value;
  };
  layout.major = constant("_ZN2v88internal7Version6major_E");
  layout.minor = constant("_ZN2v88internal7Version6minor_E");
  const auto* known = std::ranges::find_if(kKnownVersions, [&](const KnownVersion& version) {
    return version.major == layout.major && version.minor == layout.minor;
  });
  if (known == std::end(kKnownVersions)) return;

  const Offsets& offsets = layout.offsets = known->offsets;
  layout.types = {.shared = constant("v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"),
                  .scope = constant("v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE"),
                  .script = constant("v8dbg_type_Script__SCRIPT_TYPE"),
                  .debug_info = constant("v8dbg_type_DebugInfo__DEBUG_INFO_TYPE"),
                  .bytecode = constant("v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE"),
                  .interpreter_data = constant("v8dbg_type_InterpreterData__INTERPRETER_DATA_TYPE"),
                  .code = constant("v8dbg_type_Code__CODE_TYPE")};
  // Early releases of a version may not export it.
  const std::uint64_t baseline_kind = exports.find("v8dbg_CodeKindBaseline").start;
  layout.baseline_kind =
      baseline_kind != 0 ? memory.read<std::uint8_t>(baseline_kind) : (layout.major < 12 ? 11 : 10);
  layout.position_flag_bits = layout.major < 14 ? 1 : 2;
  // A frame has its type there as a small integer of 32 bits.
  layout.webassembly_marker = 2 * constant("v8dbg_frametype_WasmFrame");
  find_bytecode_sizes(exports, memory, known->bytecode_sizes, layout);
  // A build with compressed pointers has the same version, and other offsets.
  layout.is_supported =
      constant("v8dbg_TaggedSize") == kWord &&
      constant("v8dbg_class_JSFunction__shared__SharedFunctionInfo") == offsets.function_shared &&
      has_all;
}

}  // namespace sonde::runtime::v8
