#pragma once

// The rows and columns of gprofng's tables, and their order.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compat/display/session.h"
#include "compat/display/words.h"
#include "query/stack_tree.h"

namespace sonde::compat::display {

struct Row {
  std::string name;
  std::vector<query::Cost> costs;  // of each series. An attributed value is the total.
  std::uint64_t size = 0;
  std::size_t object = 0;
  std::uint64_t address = 0;
  std::uint64_t rank = 0;  // orders rows of equal value, ahead of their names
  // Where it is in the code, if anywhere.
  model::FunctionId function;

  std::string address_text() const;
};

// As many as the session's limit allows.
std::span<const Row> limited(const Session& session, std::span<const Row> rows);

// The row `<Total>`.
Row total_row(Session& session);
// An object's number in addresses and lists.
std::size_t object_number(model::ModuleId module);

// `0.` and spaces for zero, so that it stands out.
std::string format_fixed(double value, int decimals);
std::string format_seconds(std::int64_t nanoseconds);

struct Column {
  Metric metric;
  // Those of the first group.
  std::size_t series = 0;
  std::optional<std::size_t> divisor;
  std::size_t group_index = 0;
  Comparison comparison = Comparison::kOff;  // with the first group
  std::string group;                         // its name, if several are compared
  bool sorts = false;

  std::int64_t value(const Row& row) const { return value_in(row, group_index); }
  std::int64_t value_in(const Row& row, std::size_t index) const;
  // With the spaces that line up the points.
  std::string value_text(const Row& row) const;
  std::string percent_text(const Row& row, const Row& whole) const;
};

class Columns {
 public:
  Columns(Session& session, const MetricList& metrics);

  const std::vector<Column>& all() const { return columns_; }
  bool precedes(const Row& a, const Row& b) const;
  void sort(std::vector<Row>& rows) const;
  // Sorts the rows, and puts `total` at the end where the largest are.
  void arrange(std::vector<Row>& rows, const Row& total) const;

 private:
  std::vector<Column> columns_;
  std::size_t sort_ = 0;
  bool reversed_ = false;
};

}  // namespace sonde::compat::display
