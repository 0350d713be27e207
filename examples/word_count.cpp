// Counts the words of a made-up text on two threads. `make demo` profiles it.

#include <algorithm>
#include <cstdio>
#include <future>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

using Counts = std::map<std::string, int>;

std::string make_text(unsigned seed, int words) {
  std::minstd_rand random(seed);
  std::string text;
  for (int word = 0; word < words; ++word) {
    for (auto letters = 2 + random() % 3; letters > 0; --letters) {
      text += static_cast<char>('a' + random() % 26);
    }
    text += ' ';
  }
  return text;
}

Counts count_words(const std::string& text) {
  Counts counts;
  std::istringstream words(text);
  for (std::string word; words >> word;) ++counts[word];
  return counts;
}

std::string commonest_word(unsigned seed) {
  const Counts counts = count_words(make_text(seed, 1'000'000));
  std::vector<std::pair<std::string, int>> rows(counts.begin(), counts.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second; });
  return rows.front().first;
}

int main() {
  auto other = std::async(std::launch::async, commonest_word, 2);
  const std::string mine = commonest_word(1);
  std::printf("The commonest words are '%s' and '%s'.\n", mine.c_str(), other.get().c_str());
}
