#include "compat/display/views/table.h"

#include <algorithm>

#include "base/durations.h"
#include "base/text.h"
#include "query/amount.h"

namespace sonde::compat::display {
namespace {

constexpr int kDecimals = 3;
// The value of a quotient is in billionths.
constexpr double kBillion = 1e9;

std::string format_ratio(std::int64_t value, std::int64_t baseline) {
  constexpr double kLargest = 99.999;
  if (value == baseline) return format_fixed(1, kDecimals);
  if (baseline == 0 || value > kLargest * baseline) return fmt::format(">{}", kLargest);
  return format_fixed(static_cast<double>(value) / baseline, kDecimals);
}

std::int64_t part_of(const query::Cost& cost, Flavor flavor) {
  return flavor == Flavor::kExclusive ? cost.self : cost.total;
}

}  // namespace

std::string Row::address_text() const { return fmt::format("{}:{:#010x}", object, address); }

// gprofng keeps 0 and 1 for <Unknown> and <Total>.
std::size_t object_number(model::ModuleId module) { return module.index() + 2; }

std::span<const Row> limited(const Session& session, std::span<const Row> rows) {
  const std::size_t limit = session.settings.limit;
  return limit == 0 ? rows : rows.first(std::min(limit, rows.size()));
}

Row total_row(Session& session) {
  const Scope& scope = session.scope();
  Row row{.name = "<Total>", .object = 1};
  for (std::size_t series = 0; series < scope.series_count(); ++series) {
    row.costs.push_back({scope.tree(series).total, scope.tree(series).total});
  }
  return row;
}

std::string format_fixed(double value, int decimals) {
  return value == 0 ? "0." + std::string(decimals, ' ') : fmt::format("{:.{}f}", value, decimals);
}

std::string format_seconds(std::int64_t nanoseconds) {
  const bool is_nothing = std::abs(nanoseconds) < kMicrosecond;
  return format_fixed(is_nothing ? 0 : to_seconds(nanoseconds), kDecimals);
}

std::int64_t Column::value_in(const Row& row, std::size_t index) const {
  if (metric.flavor == Flavor::kNone) return row.size;
  const std::int64_t amount = part_of(row.costs[series + index], metric.flavor);
  if (!divisor) return amount;
  const double whole = part_of(row.costs[*divisor + index], metric.flavor);
  return whole == 0 ? 0 : std::min(amount / whole, kBillion) * kBillion;
}

std::string Column::value_text(const Row& row) const {
  if (metric.is_field("name")) return printable(row.name);
  if (metric.is_field("address")) return row.address_text();
  const auto text = [&](std::int64_t amount) {
    if (divisor) return format_fixed(amount / kBillion, kDecimals);
    return metric.measure.is_time ? format_seconds(amount) : std::to_string(amount);
  };
  if (comparison != Comparison::kDelta && comparison != Comparison::kRatio) return text(value(row));
  const std::int64_t base = value_in(row, 0);
  if (comparison == Comparison::kRatio) return format_ratio(value(row), base);
  return (value(row) < base ? "-" : "+") + text(std::abs(value(row) - base));
}

std::string Column::percent_text(const Row& row, const Row& whole) const {
  return format_fixed(query::percent(value(row), value(whole)), 2);
}

Columns::Columns(Session& session, const MetricList& metrics) : reversed_(metrics.reversed) {
  const Scope& scope = session.scope();
  for (std::size_t index = 0; index < metrics.metrics.size(); ++index) {
    const Metric& metric = metrics.metrics[index];
    if (index == metrics.sort) sort_ = columns_.size();
    const Measure& measure = metric.measure;
    const std::optional<std::size_t> baseline =
        metric.flavor == Flavor::kNone
            ? std::nullopt
            : scope.series(measure.is_quotient() ? measure.dividend : measure.name);
    if (!baseline) columns_.push_back({metric});
    for (std::size_t group = 0; baseline && group < scope.groups(); ++group) {
      columns_.push_back(
          {metric, *baseline, scope.series(measure.divisor), group,
           group == 0 ? Comparison::kOff : session.comparison(),
           scope.groups() > 1 ? printable(session.experiments().groups()[group]) : ""});
    }
  }
  columns_[sort_].sorts = true;
}

bool Columns::precedes(const Row& first, const Row& second) const {
  const Row& a = reversed_ ? second : first;
  const Row& b = reversed_ ? first : second;
  const Column& column = columns_[sort_];
  if (column.metric.is_field("address")) {
    return std::tie(a.object, a.address, a.name) < std::tie(b.object, b.address, b.name);
  }
  if (!column.metric.is_field("name") && column.value(a) != column.value(b)) {
    return column.value(a) > column.value(b);
  }
  return std::tie(a.rank, a.name) < std::tie(b.rank, b.name);
}

void Columns::sort(std::vector<Row>& rows) const {
  std::ranges::stable_sort(rows, [&](const Row& a, const Row& b) { return precedes(a, b); });
}

void Columns::arrange(std::vector<Row>& rows, const Row& total) const {
  sort(rows);
  rows.insert(reversed_ ? rows.end() : rows.begin(), total);
}

}  // namespace sonde::compat::display
