#include "compat/display/views/print_modes.h"

#include <array>

#include "base/markup.h"
#include "base/text.h"
#include "compat/display/views/text_layout.h"

namespace sonde::compat::display {
namespace {

// A column's value and its percentage are two cells here.
struct Cell {
  const Column* column;
  bool is_percent;

  std::string text(const Row& row, const Row& whole) const {
    if (column->metric.is_field("name")) return column->value_text(row);
    return std::string(
        trim(is_percent ? column->percent_text(row, whole) : column->value_text(row)));
  }

  std::array<std::string, 4> heading() const {
    const Metric& metric = column->metric;
    const char* unit = metric.measure.is_time ? "(sec.)" : "";
    const std::string last =
        (column->sorts ? "V  " : "   ") + std::string(is_percent ? "%%" : unit);
    if (metric.flavor == Flavor::kNone) return {"", metric.measure.title, "", last};
    return {column->group, std::string(flavor_name(metric.flavor)), printable(metric.measure.title),
            last};
  }
};

std::vector<Cell> cells_of(const std::vector<Column>& columns) {
  std::vector<Cell> cells;
  for (const Column& column : columns) {
    if (column.metric.shows_value) cells.push_back({&column, false});
    if (column.metric.shows_percent) cells.push_back({&column, true});
  }
  return cells;
}

std::string quoted(std::string_view text, bool is_name) {
  // A spreadsheet would run a name that starts like a formula.
  std::string field = is_name && text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

void print_separated(Session& session, const std::vector<Cell>& cells, std::span<const Row> rows) {
  const std::string& separator = session.settings.print_mode;
  const Row whole = total_row(session);
  std::array<Words, 4> heading;
  for (const Cell& cell : cells) {
    for (std::size_t line = 0; line < heading.size(); ++line) {
      heading[line].push_back(quoted(cell.heading()[line], true));
    }
  }
  for (const Words& line : heading) session.print("{}\n", join(line, separator));
  for (const Row& row : rows) {
    Words line;
    for (const Cell& cell : cells) {
      line.push_back(quoted(cell.text(row, whole), cell.column->metric.is_field("name")));
    }
    session.print("{}\n", join(line, separator));
  }
}

void print_html(Session& session, const std::string& title, const std::vector<Cell>& cells,
                std::span<const Row> rows) {
  const Row whole = total_row(session);
  session.print(
      "<html><meta charset=\"utf-8\"><title>{0}</title>\n<h3>{0}</h3>\n"
      "<style>td {{ text-align: right }} .name {{ text-align: left }} "
      ".sorted {{ background: #ffc }}</style>\n<table border=1>\n<tr>",
      escape_markup(title));
  for (const Cell& cell : cells) {
    const Metric& metric = cell.column->metric;
    const char* unit = metric.measure.is_time ? "(sec.)" : "";
    session.print("<th>{}<br>{}<br>{}</th>", escape_markup(cell.column->group),
                  escape_markup(printable(metric.title())), cell.is_percent ? "(%)" : unit);
  }
  session.print("</tr>\n");
  for (const Row& row : rows) {
    session.print("<tr>");
    for (const Cell& cell : cells) {
      const char* style = cell.column->sorts ? " class=\"sorted\"" : "";
      session.print("<td{}>{}</td>",
                    cell.column->metric.is_field("name") ? " class=\"name\"" : style,
                    escape_markup(cell.text(row, whole)));
    }
    session.print("</tr>\n");
  }
  session.print("</table></html>\n");
}

}  // namespace

void print_table(Session& session, std::string_view what, const MetricList& metrics,
                 std::vector<Row> rows) {
  const Columns columns(session, metrics);
  Row total = total_row(session);
  if (session.settings.names.with_object && what != "Objects") total.name += " [<Total>]";
  columns.arrange(rows, total);
  const std::string title =
      printable(fmt::format("{} sorted by metric: {}", what, metrics.sort_title()));
  if (session.settings.print_mode == "text") {
    session.print("{}\n\n", title);
    print_text(session, columns, rows);
    return;
  }
  // These modes give each group's own values in any comparison.
  std::vector<Column> plain = columns.all();
  for (Column& column : plain) column.comparison = Comparison::kOff;
  if (session.settings.print_mode == "html") {
    print_html(session, title, cells_of(plain), limited(session, rows));
  } else {
    print_separated(session, cells_of(plain), limited(session, rows));
  }
}

}  // namespace sonde::compat::display
