#include "base/markup.h"

namespace sonde {

std::string escape_markup(std::string_view printable_text) {
  std::string markup;
  for (const char character : printable_text) {
    if (character == '&') {
      markup += "&amp;";
    } else if (character == '<') {
      markup += "&lt;";
    } else if (character == '>') {
      markup += "&gt;";
    } else {
      markup += character;
    }
  }
  return markup;
}

}  // namespace sonde
