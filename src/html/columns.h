#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace sonde::html {

// Where a column of integers lies. It holds each value less `base` in `width` bytes: first the
// lowest byte of all values, then the next, since bytes of one rank compress well together.
struct Column {
  std::size_t offset = 0;
  std::size_t length = 0;
  int width = 0;
  std::int64_t base = 0;
};

// The long lists of numbers of a page, which a browser reads far faster than JSON.
class Columns {
 public:
  Column add(std::span<const std::int64_t> values);
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace sonde::html
