#pragma once

// Figures as people read them.

#include <cstdint>
#include <string>
#include <string_view>

#include "model/samples.h"

namespace sonde::query {

// "1.920 s", "3.4 MiB" or "12,345". A time takes the unit that suits `largest`, so that the times
// of one table line up.
std::string format_amount(double value, model::Unit unit, double largest);
inline std::string format_amount(double value, model::Unit unit) {
  return format_amount(value, unit, value);
}
inline std::string format_time(double nanoseconds) {
  return format_amount(nanoseconds, model::Unit::kNanoseconds);
}

std::string format_count(std::int64_t count);
// "1 thread" or "1,200 threads". The plural adds an s, or es after an s.
std::string count_of(std::int64_t count, std::string_view noun);

// Zero if `whole` is.
double percent(double part, double whole);
std::string format_percent(double percent);

// "nanoseconds", "bytes" or "count", as pprof and our JSON spell them.
std::string_view unit_name(model::Unit unit);

}  // namespace sonde::query
