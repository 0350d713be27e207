#include "html/columns.h"

#include <algorithm>
#include <bit>
#include <climits>

namespace sonde::html {

Column Columns::add(std::span<const std::int64_t> values) {
  Column column{.offset = bytes_.size(), .length = values.size()};
  if (values.empty()) return column;
  const auto [least, most] = std::ranges::minmax(values);
  const auto above_least = [least = least](std::uint64_t value) { return value - least; };
  column.base = least;
  column.width = (std::bit_width(above_least(most)) + CHAR_BIT - 1) / CHAR_BIT;
  for (int rank = 0; rank < column.width; ++rank) {
    for (const std::int64_t value : values) {
      bytes_ += static_cast<char>(above_least(value) >> (rank * CHAR_BIT));
    }
  }
  return column;
}

}  // namespace sonde::html
