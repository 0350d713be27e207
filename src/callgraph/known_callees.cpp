#include "callgraph/known_callees.h"

#include <algorithm>
#include <array>

namespace sonde::callgraph {

std::string_view symbol_of(const binary::Binary& binary, const Value& callee) {
  if (callee.kind == Value::Kind::kImport) return binary.slot_at(callee.number)->import;
  const binary::Function* function =
      callee.kind == Value::Kind::kConstant ? binary.function_at(callee.number) : nullptr;
  return function ? function->symbol.substr(0, function->symbol.find('@')) : std::string_view();
}

bool never_returns(std::string_view symbol) {
  static constexpr auto kSymbols = std::to_array<std::string_view>({
      "abort",
      "exit",
      "_exit",
      "_Exit",
      "quick_exit",
      "pthread_exit",
      "err",
      "errx",
      "longjmp",
      "_longjmp",
      "siglongjmp",
      "__longjmp_chk",
      "__assert_fail",
      "__stack_chk_fail",
      "__stack_chk_fail_local",
      "__chk_fail",
      "_Unwind_Resume",
      "__cxa_throw",
      "__cxa_rethrow",
      "__cxa_bad_cast",
      "__cxa_throw_bad_array_new_length",
      "_ZSt9terminatev",
      "__clang_call_terminate",
      "ExitProcess",
      "ExitThread",
      "_CxxThrowException",
  });
  const bool is_std_thrower =
      symbol.starts_with("_ZSt") && symbol.find("__throw_") != std::string_view::npos;
  return is_std_thrower || std::ranges::find(kSymbols, symbol) != kSymbols.end();
}

int stack_popped_by(const binary::Target& target, std::string_view symbol) {
  const bool is_hook = symbol == "_mcount" || symbol == "mcount";
  return target.isa == binary::Isa::kMips32 && is_hook ? 2 * target.word_size : 0;
}

std::optional<binary::Register> return_address_register(const binary::Binary& binary,
                                                        std::uint64_t callee) {
  if (binary.target().isa != binary::Isa::kI386) return std::nullopt;
  // mov (%esp), REGISTER; ret
  constexpr std::uint32_t kThunk = 0xc324048b;
  constexpr int kRegisterShift = 11;
  constexpr std::uint32_t kRegisterBits = 7 << kRegisterShift;
  const auto code = binary.target().read(binary.bytes_at(callee, sizeof kThunk), 0, sizeof kThunk);
  if ((code & ~kRegisterBits) != kThunk) return std::nullopt;
  return (code & kRegisterBits) >> kRegisterShift;
}

}  // namespace sonde::callgraph
