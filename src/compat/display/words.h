#pragma once

// The words that users type: in scripts, at the prompt and as values.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::compat::display {

using Words = std::vector<std::string>;

std::string lower_case(std::string_view text);

// None unless the text is decimal digits alone.
std::optional<std::uint64_t> parse_number(std::string_view text);

// Splits at white space outside quotes. A word that starts with # starts a comment. Throws an Error
// if a quote is not closed.
Words split_words(std::string_view line);

}  // namespace sonde::compat::display
