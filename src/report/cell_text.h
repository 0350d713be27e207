#pragma once

#include <string>

#include "report/listing.h"
#include "report/style.h"

namespace sonde::report {

// Turns the cells of one listing into printable text, with all its times in one unit.
class CellText {
 public:
  CellText(const Listing& listing, model::Unit unit, const Style& style);

  std::string operator()(const Cell& cell, Kind kind) const;

 private:
  std::string of_integer(std::int64_t value, Kind kind) const;
  std::string of_real(double value, Kind kind) const;

  model::Unit unit_;
  bool unicode_;
  double largest_amount_ = 0;
  double largest_time_ = 0;
};

// What stands for an amount of nothing.
inline constexpr std::string_view kNothing = "-";

}  // namespace sonde::report
