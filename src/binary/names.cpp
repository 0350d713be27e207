#include "binary/names.h"

#include <cxxabi.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <optional>

#include "binary/rust_names.h"

namespace sonde::binary {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
// The demanglers recurse, so a symbol without a bound could overflow the stack.
constexpr std::size_t kLongestMangledSymbol = std::size_t{16} * 1024;

// Takes over a string that a demangler allocated.
std::string adopt(char* text) {
  std::string copy = text ? text : "";
  std::free(text);
  return copy;
}

std::string without_abi_tags(std::string text) {
  for (std::size_t at = text.find("[abi:"); at != kNowhere; at = text.find("[abi:", at)) {
    const std::size_t close = text.find(']', at);
    if (close == kNowhere) break;
    text.erase(at, close + 1 - at);
  }
  return text;
}

// For what is no plain function, such as `non-virtual thunk to Shape::area(int)`.
std::string before_parameters(const std::string& signature) {
  const std::size_t close = signature.rfind(')');
  if (close == kNowhere || signature.find("::", close) != kNowhere) return signature;
  int depth = 0;
  for (std::size_t at = close; at > 0; --at) {
    depth += (signature[at] == ')') - (signature[at] == '(');
    if (depth == 0) return signature.substr(0, at);
  }
  return signature;
}

// Where the function's own name begins in `RETURN_TYPE ns::f<ARGS>`.
std::size_t after_return_type(const std::string& head) {
  int depth = 0;
  // The brackets of an operator's name do not pair up.
  for (std::size_t at = std::min(head.rfind("operator"), head.size()); at > 0; --at) {
    const char letter = head[at - 1];
    depth += (letter == '>' || letter == ')') - (letter == '<' || letter == '(');
    if (letter == ' ' && depth == 0) return at;
  }
  return 0;
}

// LLVM rejects the way in which GCC mangles some dependent names, such as those of enable_if.
std::optional<Names> demangle_as_gcc(const std::string& symbol) {
  const std::string full =
      without_abi_tags(adopt(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)));
  if (full.empty()) return std::nullopt;
  const std::string head = before_parameters(full);
  const std::size_t start = after_return_type(head);
  return Names{head.substr(start), full.substr(start)};
}

std::optional<Names> demangle_cxx(std::string_view symbol) {
  const std::string terminated(symbol);
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(terminated.c_str())) return demangle_as_gcc(terminated);
  std::size_t size = 0;
  const std::string full = without_abi_tags(adopt(demangler.finishDemangle(nullptr, &size)));
  if (!demangler.isFunction()) return Names{before_parameters(full), full};
  const std::string name = without_abi_tags(adopt(demangler.getFunctionName(nullptr, &size)));
  const std::size_t start = full.find(name + '(');
  return Names{name, start == kNowhere ? full : full.substr(start)};
}

std::optional<Names> demangle_microsoft(std::string_view symbol) {
  constexpr auto kBare = static_cast<llvm::MSDemangleFlags>(
      llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoCallingConvention | llvm::MSDF_NoReturnType |
      llvm::MSDF_NoMemberType);
  if (!symbol.starts_with('?')) return std::nullopt;
  std::size_t used = 0;
  const std::string full = adopt(llvm::microsoftDemangle(symbol, &used, nullptr, kBare));
  if (full.empty()) return std::nullopt;
  const std::string suffix(symbol.substr(used));
  return Names{before_parameters(full) + suffix, full + suffix};
}

std::optional<std::string> demangle_rust(std::string_view symbol) {
  if (!symbol.starts_with("_R")) return demangle_legacy_rust(symbol);
  const std::size_t dot = std::min(symbol.find('.'), symbol.size());
  std::string name = adopt(llvm::rustDemangle(symbol.substr(0, dot)));
  if (name.empty()) return std::nullopt;
  return name.append(symbol.substr(dot));
}

// Removes `.word`, or `.word.N` with any number.
std::string_view without_suffix(std::string_view symbol, std::string_view word) {
  std::string_view rest = symbol;
  const std::size_t dot = rest.find_last_not_of("0123456789");
  if (dot != kNowhere && dot + 1 < rest.size() && rest[dot] == '.') rest = rest.substr(0, dot);
  if (rest.size() <= word.size() || !rest.ends_with(word)) return symbol;
  return rest.substr(0, rest.size() - word.size());
}

}  // namespace

bool is_mangled(std::string_view symbol) {
  const bool is_rust = symbol.starts_with("_R") && symbol.size() > 2 &&
                       std::isupper(static_cast<unsigned char>(symbol[2]));
  return symbol.size() <= kLongestMangledSymbol &&
         (symbol.starts_with("_Z") || symbol.starts_with('?') || is_rust);
}

Names demangle(std::string_view symbol) {
  if (is_mangled(symbol)) {
    if (auto names = demangle_microsoft(symbol)) return *names;
    const std::size_t stub = std::min(symbol.find('@'), symbol.size());
    if (auto name = demangle_rust(symbol.substr(0, stub))) {
      name->append(symbol.substr(stub));
      return {*name, *name};
    }
    const std::size_t end = std::min(symbol.find('.'), stub);
    if (auto names = demangle_cxx(symbol.substr(0, end))) {
      names->name += symbol.substr(end);
      names->signature += symbol.substr(end);
      return *names;
    }
  }
  return {std::string(symbol), std::string(symbol)};
}

std::string demangle_in_full(std::string_view symbol) {
  if (!is_mangled(symbol)) return std::string(symbol);
  if (auto names = demangle_microsoft(symbol)) return names->signature;
  const std::size_t stub = std::min(symbol.find('@'), symbol.size());
  if (auto name = demangle_rust(symbol.substr(0, stub))) return name->append(symbol.substr(stub));
  // The C++ library's demangler is that of binutils. LLVM's spells templates in another way.
  const std::string terminated(symbol.substr(0, stub));
  std::string name = adopt(abi::__cxa_demangle(terminated.c_str(), nullptr, nullptr, nullptr));
  if (name.empty()) return std::string(symbol);
  return name.append(symbol.substr(stub));
}

std::string_view without_clone_suffixes(std::string_view symbol) {
  static constexpr std::array<std::string_view, 10> kWords = {
      ".cold",       ".part", ".isra",   ".constprop",   ".lto_priv",
      ".localalias", ".llvm", ".__uniq", ".specialized", ".abi0"};
  for (std::size_t before = 0; before != symbol.size();) {
    before = symbol.size();
    for (const std::string_view word : kWords) symbol = without_suffix(symbol, word);
  }
  return symbol;
}

std::string_view without_cold_suffix(std::string_view symbol) {
  return without_suffix(symbol, ".cold");
}

}  // namespace sonde::binary
