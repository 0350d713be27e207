#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text.h"

namespace sonde {

// Numbers strings, which it makes printable and so valid as UTF-8. The empty string is number 0.
class StringTable {
 public:
  StringTable() { (*this)(""); }

  std::int64_t operator()(std::string_view text) {
    const auto [entry, is_new] = numbers_.try_emplace(std::string(text), strings_.size());
    if (is_new) strings_.push_back(printable(text));
    return entry->second;
  }
  const std::vector<std::string>& all() const { return strings_; }

 private:
  std::unordered_map<std::string, std::int64_t> numbers_;
  std::vector<std::string> strings_;
};

}  // namespace sonde
