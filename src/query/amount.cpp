#include "query/amount.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace sonde::query {
namespace {

std::string format_nanoseconds(double value, double largest) {
  if (largest >= 1e12) return fmt::format("{:.1f} s", value / 1e9);
  if (largest >= 1e9) return fmt::format("{:.3f} s", value / 1e9);
  if (largest >= 1e7) return fmt::format("{:.1f} ms", value / 1e6);
  if (largest >= 1e6) return fmt::format("{:.2f} ms", value / 1e6);
  if (largest >= 1e3) return fmt::format("{:.1f} us", value / 1e3);
  return fmt::format("{:.0f} ns", value);
}

std::string format_bytes(double value) {
  constexpr double kStep = 1024;
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; std::abs(value) >= kStep && unit + 1 < kUnits.size(); ++unit) value /= kStep;
  return fmt::format("{:.{}f} {}", value, unit == 0 ? 0 : 1, kUnits[unit]);
}

}  // namespace

std::string format_amount(double value, model::Unit unit, double largest) {
  if (unit == model::Unit::kNanoseconds) return format_nanoseconds(value, std::abs(largest));
  if (unit == model::Unit::kBytes) return format_bytes(value);
  return format_count(std::llround(value));
}

std::string format_count(std::int64_t count) {
  constexpr int kGroup = 3;
  std::string text = std::to_string(count);
  const int first_digit = count < 0 ? 1 : 0;
  for (int at = static_cast<int>(text.size()) - kGroup; at > first_digit; at -= kGroup) {
    text.insert(text.begin() + at, ',');
  }
  return text;
}

std::string count_of(std::int64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

double percent(double part, double whole) { return whole == 0 ? 0 : 100 * part / whole; }

std::string format_percent(double percent) { return fmt::format("{:.1f}%", percent); }

std::string_view unit_name(model::Unit unit) {
  if (unit == model::Unit::kNanoseconds) return "nanoseconds";
  return unit == model::Unit::kBytes ? "bytes" : "count";
}

}  // namespace sonde::query
