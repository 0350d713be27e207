#pragma once

// Text from a profiled program may hold any bytes. These functions read it as UTF-8, whatever the
// user's locale is.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sonde {

// Makes text safe for a terminal and valid as UTF-8. Control characters, marks that reverse the
// writing direction and invalid bytes become `\xNN`.
std::string printable(std::string_view text);
// The same for a message of several lines: line feeds stay.
std::string printable_lines(std::string_view text);

// The number of terminal columns that printable text takes.
std::size_t display_width(std::string_view text);
// The longest start, or end, of printable text that fits in `width` columns.
std::string_view start_within(std::string_view text, std::size_t width);
std::string_view end_within(std::string_view text, std::size_t width);

// Keeps empty pieces, so there is always one more piece than there are separators.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
// "a, b, c and 2 more", when `most` is 3.
std::string list_some(std::vector<std::string> names, std::size_t most);
std::string_view trim(std::string_view text);
// What follows the last slash.
std::string_view base_name(std::string_view path);

std::string to_hex(std::string_view bytes);

}  // namespace sonde
