#pragma once

// For the files that write the documents, and no others: this header is slow to compile.

#include <nlohmann/json.hpp>

#include "base/id.h"
#include "html/columns.h"

namespace sonde::html {

using Json = nlohmann::json;

// The viewer's number for a row, or -1 for none.
template <typename Row>
std::int64_t number_of(Id<Row> id) {
  return id ? std::int64_t{id.index()} : -1;
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// A JSON array of what `convert` makes of each element.
template <typename Range, typename Convert>
Json array_of(const Range& range, Convert convert) {
  Json array = Json::array();
  for (const auto& element : range) array.push_back(convert(element));
  return array;
}

using Numbers = std::vector<std::int64_t>;

inline Json add_column(const Numbers& numbers, Columns& columns) {
  const Column column = columns.add(numbers);
  return {{"offset", column.offset},
          {"length", column.length},
          {"width", column.width},
          {"base", column.base}};
}

template <typename Range, typename NumberOf>
Json add_column(const Range& range, NumberOf number, Columns& columns) {
  Numbers numbers;
  for (const auto& element : range) numbers.push_back(number(element));
  return add_column(numbers, columns);
}

}  // namespace sonde::html
