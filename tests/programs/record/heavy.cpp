// Keeps a C++ compiler busy for a few seconds.
#include <map>
#include <regex>
#include <string>

bool matches(const std::map<std::string, std::regex>& patterns, const std::string& text) {
  return std::regex_search(text, patterns.at(text)) || std::regex_match(text, std::regex(text));
}
