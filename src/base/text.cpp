#include "base/text.h"

#include <fmt/core.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>

namespace sonde {
namespace {

struct Character {
  std::size_t bytes = 1;
  int width = -1;  // negative if it must not be printed
};

bool changes_direction(llvm::UTF32 code) {
  return (code >= U'\x202a' && code <= U'\x202e') || (code >= U'\x2066' && code <= U'\x2069');
}

Character first_character(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text.front());
  if (byte <= '\x7f') return {1, byte >= ' ' && byte <= '~' ? 1 : -1};

  const auto* const start = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* end = start;
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&end, start + text.size(), &code, llvm::strictConversion) !=
      llvm::conversionOK)
    return {};
  const std::size_t bytes = end - start;
  // Persian words and emoji hold invisible joiners.
  if (llvm::sys::unicode::isFormatting(static_cast<int>(code)))
    return {bytes, changes_direction(code) ? -1 : 0};
  return {bytes, llvm::sys::unicode::columnWidthUTF8(text.substr(0, bytes))};
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const Character character = first_character(text);
    for (const char byte : text.substr(0, character.bytes)) {
      if (character.width >= 0) {
        safe += byte;
      } else {
        safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
      }
    }
    text.remove_prefix(character.bytes);
  }
  return safe;
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  return join(lines, "\n");
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += std::max(character.width, 0);
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::string_view start_within(std::string_view text, std::size_t width) {
  std::size_t end = 0;
  for (std::size_t used = 0; end < text.size();) {
    const Character character = first_character(text.substr(end));
    used += std::max(character.width, 0);
    if (used > width) break;
    end += character.bytes;
  }
  return text.substr(0, end);
}

std::string_view end_within(std::string_view text, std::size_t width) {
  for (std::size_t left = display_width(text); left > width;) {
    const Character character = first_character(text);
    left -= std::max(character.width, 0);
    text.remove_prefix(character.bytes);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = text.find(separator); end != text.npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

std::string list_some(std::vector<std::string> names, std::size_t most) {
  if (names.size() <= most) return join(names, ", ");
  const std::size_t others = names.size() - most;
  names.resize(most);
  return join(names, ", ") + " and " + std::to_string(others) + " more";
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("{:02x}", byte);
  return text;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace sonde
