#pragma once

// The words that users type: in scripts, at the prompt and as values.

#include <string>
#include <string_view>
#include <vector>

namespace sonde::compat::display {

using Words = std::vector<std::string>;

// Splits at white space outside quotes. A word that starts with # starts a comment. Throws an Error
// if a quote is not closed.
Words split_words(std::string_view line);

}  // namespace sonde::compat::display
