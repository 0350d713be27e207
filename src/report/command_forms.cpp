#include "report/command_forms.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"

namespace sonde::report {
namespace {

constexpr std::string_view kLeftOut = "...";

// `a/b/c`, `b/c` and `c`.
std::vector<std::string_view> tails_of(std::string_view word) {
  std::vector<std::string_view> tails = {word};
  for (std::size_t at = 1; at < word.size(); ++at) {
    if (word[at - 1] == '/') tails.push_back(word.substr(at));
  }
  return tails;
}

// How many different commands have each word, or each end of a path.
class Census {
 public:
  explicit Census(const std::vector<std::string>& commands) {
    const std::unordered_set<std::string_view> distinct(commands.begin(), commands.end());
    commands_ = distinct.size();
    for (const std::string_view command : distinct) {
      std::unordered_set<std::string_view> seen;
      for (const std::string_view word : split(command, ' ')) {
        for (const std::string_view tail : tails_of(word)) users_[tail] += seen.insert(tail).second;
      }
    }
  }

  std::vector<std::string> forms_of(std::string_view command) const {
    const std::vector<std::string_view> words = split(command, ' ');
    std::size_t fewest = commands_;
    for (const std::string_view word : words) fewest = std::min(fewest, users_.at(word));
    if (fewest == commands_) return {};
    return {form(words, commands_ - 1, Paths::kWhole), form(words, commands_ - 1, Paths::kCut),
            form(words, fewest, Paths::kCut)};
  }

 private:
  enum class Paths { kWhole, kCut };

  // Leaves out the words that more than `most_users` commands have.
  std::string form(const std::vector<std::string_view>& words, std::size_t most_users,
                   Paths paths) const {
    std::vector<std::string> kept;
    for (const std::string_view word : words) {
      if (users_.at(word) <= most_users) {
        kept.emplace_back(paths == Paths::kCut ? telling_end(word) : word);
      } else if (kept.empty() || kept.back() != kLeftOut) {
        kept.emplace_back(kLeftOut);
      }
    }
    return join(kept, " ");
  }

  // The shortest end of a path that is as rare as all of it.
  std::string_view telling_end(std::string_view word) const {
    std::string_view shortest = word;
    for (const std::string_view tail : tails_of(word)) {
      if (users_.at(tail) == users_.at(word)) shortest = tail;
    }
    return shortest;
  }

  std::size_t commands_ = 0;
  std::unordered_map<std::string_view, std::size_t> users_;
};

}  // namespace

std::vector<std::vector<std::string>> shorter_forms(const std::vector<std::string>& commands) {
  const Census census(commands);
  std::vector<std::vector<std::string>> forms;
  forms.reserve(commands.size());
  for (const std::string& command : commands) forms.push_back(census.forms_of(command));
  return forms;
}

}  // namespace sonde::report
