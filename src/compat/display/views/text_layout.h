#pragma once

#include <span>
#include <string>
#include <vector>

#include "compat/display/views/table.h"

namespace sonde::compat::display {

// Columns that are as wide as some rows need.
class TextLayout {
 public:
  TextLayout(std::vector<Column> columns, std::span<const Row> rows);

  std::vector<std::string> heading() const;
  // Percentages are of `whole`. `mark` stands before the name.
  std::string line(const Row& row, const Row& whole, char mark = ' ') const;
  // Of all columns but the name's.
  std::size_t figures_width() const;

 private:
  struct Shape {
    std::size_t value_width = 0;
    std::size_t width = 0;
    std::vector<std::string> heading;
  };

  std::string cell(std::size_t column, const Row& row, const Row& whole, char mark) const;

  std::vector<Column> columns_;
  std::vector<Shape> shapes_;
};

void print_heading(Session& session, const TextLayout& layout);
void print_text(Session& session, const Columns& columns, std::span<const Row> rows);

}  // namespace sonde::compat::display
