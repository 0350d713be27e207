#include "compat/display/words.h"

#include <algorithm>

#include "base/error.h"

namespace sonde::compat::display {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

// Takes the first word off a line that starts with it. Quotes within a word, as in FNAME("a b"),
// hold it together and stay.
std::string take_word(std::string_view& line) {
  const bool is_quoted = line.front() == '"' || line.front() == '\'';
  std::string word;
  char quote = 0;
  for (; !line.empty(); line.remove_prefix(1)) {
    const char letter = line.front();
    if (!quote && kSpace.find(letter) != kSpace.npos) break;
    if (quote && letter == '\\' && line.size() > 1 && line[1] == quote) {
      line.remove_prefix(1);
      word += quote;
    } else if (quote ? letter == quote : letter == '"' || (is_quoted && letter == '\'')) {
      quote = quote ? '\0' : letter;
      if (!is_quoted) word += letter;
    } else {
      word += letter;
    }
  }
  if (quote) throw Error("the quote {} is not closed", quote);
  return word;
}

}  // namespace

Words split_words(std::string_view line) {
  Words words;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(kSpace), line.size()));
    if (line.empty() || line.front() == '#') return words;
    words.push_back(take_word(line));
  }
}

}  // namespace sonde::compat::display
