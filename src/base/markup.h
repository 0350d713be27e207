#pragma once

#include <string>
#include <string_view>

namespace sonde {

// Makes printable text safe between the tags of HTML or SVG.
std::string escape_markup(std::string_view printable_text);

}  // namespace sonde
