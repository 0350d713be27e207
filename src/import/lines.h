#pragma once

#include <algorithm>
#include <string_view>

#include "base/lines.h"
#include "base/text.h"

namespace sonde::import {

// Gives the lines that are neither blank nor a comment.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(without_byte_order_mark(text)) {}

  // Empty at the end.
  std::string_view next() {
    while (!rest_.empty()) {
      const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
      const std::string_view line = trim({rest_.begin(), end});
      rest_ = {end, rest_.end()};
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : !rest_.empty());
      ++number_;
      if (!line.empty() && !line.starts_with('#')) return line;
    }
    return {};
  }
  std::size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
};

}  // namespace sonde::import
