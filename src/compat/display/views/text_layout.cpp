#include "compat/display/views/text_layout.h"

#include <algorithm>

#include "base/text.h"

namespace sonde::compat::display {
namespace {

constexpr std::size_t kHeadingLines = 3;
constexpr std::size_t kPercentWidth = 6;
constexpr std::size_t kGap = 2;
constexpr std::string_view kRatioSign = "x ";

std::string padded(std::string text, std::size_t width) {
  return text.append(width - std::min(width, display_width(text)), ' ');
}

std::string without_trailing_spaces(std::string text) {
  return text.erase(text.find_last_not_of(' ') + 1);
}

std::string_view unit_of(const Column& column) {
  if (column.comparison == Comparison::kDelta) return "delta";
  if (column.comparison == Comparison::kRatio) return "ratio";
  return column.metric.measure.is_time ? "sec." : "";
}

// What stands over the figures themselves.
std::string units_of(const Column& column, std::size_t value_width) {
  std::string units;
  if (column.metric.shows_value) units = fmt::format("{:>{}}", unit_of(column), value_width);
  if (!column.metric.shows_percent) return trim(units).empty() ? "" : units;
  return fmt::format("{}{:>{}}", units, "%", kPercentWidth + column.metric.shows_value);
}

// Fills the lines with the title's words, and ends the last with the units. Empty if they do not
// fit.
Words wrap(const std::string& title, const std::string& units, std::size_t width) {
  Words lines;
  for (const std::string_view word : split(title, ' ')) {
    if (display_width(word) > width) return {};
    if (lines.empty() || display_width(lines.back()) + 1 + display_width(word) > width) {
      lines.emplace_back(word);
    } else {
      lines.back() += fmt::format(" {}", word);
    }
  }
  if (lines.size() > kHeadingLines) return {};
  lines.resize(kHeadingLines);
  std::string& last = lines.back();
  if (last.empty()) {
    last = units;
  } else if (!units.empty()) {
    last += " " + (units.ends_with('%') ? units : std::string(trim(units)));
  }
  return display_width(last) <= width ? lines : Words();
}

std::string title_of(const Metric& metric) {
  constexpr std::size_t kAbbreviation = 4;
  if (metric.flavor == Flavor::kNone) return metric.measure.heading;
  return fmt::format("{}. {}", flavor_name(metric.flavor).substr(0, kAbbreviation),
                     printable(metric.measure.heading));
}

}  // namespace

TextLayout::TextLayout(std::vector<Column> columns, std::span<const Row> rows)
    : columns_(std::move(columns)) {
  for (const Column& column : columns_) {
    Shape shape;
    const bool is_last_name = column.metric.is_field("name") && &column == &columns_.back();
    for (const Row& row : is_last_name ? rows.first(0) : rows) {
      shape.value_width = std::max(shape.value_width, display_width(column.value_text(row)));
    }
    if (column.comparison == Comparison::kRatio) shape.value_width += kRatioSign.size();
    shape.value_width = std::max(shape.value_width, unit_of(column).size());

    const std::string units = units_of(column, shape.value_width);
    shape.width = std::max({column.metric.shows_value ? shape.value_width : 0, units.size(),
                            display_width(column.group)});
    while ((shape.heading = wrap(title_of(column.metric), units, shape.width)).empty())
      ++shape.width;
    shapes_.push_back(std::move(shape));
  }
}

std::vector<std::string> TextLayout::heading() const {
  const bool has_groups =
      std::ranges::any_of(columns_, [](const Column& column) { return !column.group.empty(); });
  Words lines(kHeadingLines + has_groups);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    Words parts = shapes_[index].heading;
    if (has_groups) parts.insert(parts.begin(), columns_[index].group);
    const bool is_marked = columns_[index].metric.is_field("name") && index > 0;
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] += padded((is_marked ? " " : "") + parts[line], shapes_[index].width + kGap);
    }
  }
  for (std::string& line : lines) line = without_trailing_spaces(line);
  return lines;
}

std::string TextLayout::line(const Row& row, const Row& whole, char mark) const {
  std::string text;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    text += padded(cell(index, row, whole, mark), shapes_[index].width + kGap);
  }
  return without_trailing_spaces(std::move(text));
}

std::string TextLayout::cell(std::size_t index, const Row& row, const Row& whole, char mark) const {
  const Column& column = columns_[index];
  if (column.metric.is_field("name")) return mark + column.value_text(row);
  std::string text;
  if (column.metric.shows_value) {
    const std::string_view sign = column.comparison == Comparison::kRatio ? kRatioSign : "";
    text = fmt::format("{}{:>{}}", sign, column.value_text(row),
                       shapes_[index].value_width - sign.size());
  }
  if (!column.metric.shows_percent) return text;
  return fmt::format("{}{:>{}}", text, column.percent_text(row, whole),
                     kPercentWidth + column.metric.shows_value);
}

std::size_t TextLayout::figures_width() const {
  std::size_t width = 0;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (!columns_[index].metric.is_field("name")) width += shapes_[index].width + kGap;
  }
  return width;
}

void print_heading(Session& session, const TextLayout& layout) {
  for (const std::string& line : layout.heading()) session.print("{}\n", line);
}

void print_text(Session& session, const Columns& columns, std::span<const Row> rows) {
  const Row whole = total_row(session);
  const TextLayout layout(columns.all(), rows);
  print_heading(session, layout);
  for (const Row& row : limited(session, rows)) session.print("{}\n", layout.line(row, whole));
  session.print("\n");
}

}  // namespace sonde::compat::display
