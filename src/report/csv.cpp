#include "report/csv.h"

#include <fmt/core.h>

#include "base/text.h"

namespace sonde::report {
namespace {

std::string quote(const std::string& raw) {
  std::string text = printable(raw);
  if (trim(text).find_first_of("=+-@") == 0) text.insert(text.begin(), '\'');
  // Some spreadsheets split at semicolons too.
  if (text.find_first_of(",;\"") == text.npos) return text;
  std::string quoted = "\"";
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

std::string field_of(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return quote(*text);
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&cell)) return fmt::format("{:.4f}", *real);
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag ? "true" : "false";
  return "";
}

}  // namespace

void print_csv(const Listing& listing, std::FILE* out) {
  const auto print_line = [&](auto text_at) {
    std::vector<std::string> fields;
    for (std::size_t column = 0; column < listing.columns.size(); ++column) {
      if (!listing.columns[column].key.empty()) fields.push_back(text_at(column));
    }
    fmt::print(out, "{}\n", join(fields, ","));
  };
  print_line([&](std::size_t column) { return listing.columns[column].key; });
  for (const Row& row : listing.rows) {
    print_line([&](std::size_t column) { return field_of(row.cells[column]); });
  }
}

}  // namespace sonde::report
