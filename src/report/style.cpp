#include "report/style.h"

#include <fmt/core.h>
#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>

#include "base/text.h"
#include "base/words.h"

namespace sonde::report {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool locale_is_utf8() {
  const locale_t locale = newlocale(LC_CTYPE_MASK, "", nullptr);
  if (!locale) return false;
  const bool utf8 = std::string_view(nl_langinfo_l(CODESET, locale)) == "UTF-8";
  freelocale(locale);
  return utf8;
}

// The parameter of the terminal's "select graphic rendition" sequence.
std::string_view rendition(Tone tone) {
  switch (tone) {
    case Tone::kStrong:
      return "1";
    case Tone::kFaint:
      return "2";
    case Tone::kHot:
      return "1;31";
    case Tone::kGood:
      return "32";
    case Tone::kWarning:
      return "33";
    case Tone::kAccent:
      return "36";
    case Tone::kPlain:
      break;
  }
  return "";
}

}  // namespace

Style Style::of(std::FILE* stream) {
  Style style{.terminal = isatty(fileno(stream)) == 1, .unicode = locale_is_utf8()};
  style.colour = style.terminal && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  winsize window{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    style.width = window.ws_col;
  }
  const auto width = leading_number<std::size_t>(environment("COLUMNS"));
  if (width > 0) style.width = width;
  return style;
}

std::string Style::paint(std::string_view text, Tone tone) const {
  if (!colour || tone == Tone::kPlain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", rendition(tone), text);
}

std::string Style::paragraph(std::string_view text, std::size_t indent) const {
  const std::string safe = printable(text);
  std::string lines;
  std::size_t column = 0;
  for (const std::string_view word : split(safe, ' ')) {
    const std::size_t length = display_width(word);
    if (column > indent && column + 1 + length > width) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > 0) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += length;
  }
  return lines;
}

}  // namespace sonde::report
