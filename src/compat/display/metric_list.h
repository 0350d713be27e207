#pragma once

// Which metrics tables show, and by which they are sorted: `e.%totalcpu:i+heapleakcnt:name`.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compat/display/measures.h"

namespace sonde::compat::display {

enum class Flavor : std::uint8_t { kNone, kExclusive, kInclusive, kAttributed };

struct Metric {
  Measure measure;
  Flavor flavor = Flavor::kNone;
  bool shows_value = true;
  bool shows_percent = false;

  bool is_field(std::string_view name) const {
    return measure.family == Family::kField && measure.name == name;
  }
  bool is_same(const Metric& other) const {
    return measure.name == other.measure.name && flavor == other.flavor;
  }
  std::string spec() const;   // `e.%totalcpu`
  std::string title() const;  // `Exclusive Total CPU Time`
};

// "Exclusive" and so on; empty for a field.
std::string_view flavor_name(Flavor flavor);

struct MetricList {
  std::vector<Metric> metrics;  // the name is always one of them
  std::size_t sort = 0;
  bool reversed = false;

  std::string sort_title() const { return (reversed ? "-" : "") + metrics[sort].title(); }
  // Each measure once, in a flavor that some views have alone. The exclusive one is for rows that
  // are not code, so it leaves out size and address.
  MetricList as(Flavor flavor) const;
};

// `strictly` throws an Error for a metric that is not there. Defaults serve any experiment, so they
// pass over it, and the first to name a metric decides.
MetricList parse_metrics(std::string_view spec, const std::vector<Measure>& measures,
                         bool strictly);
// What is shown if the user chose nothing, or only `preferred`.
MetricList default_metrics(const std::vector<Measure>& measures, const std::string& preferred);

// Throws an Error for a metric that no experiment can have.
void check_metric_names(std::string_view spec);

inline constexpr std::string_view kUsualSort = "ei.any:name";
// Sorts by the first metric of `spec` that the list has. Returns whether there is one.
bool sort_by(MetricList& list, std::string_view spec);

}  // namespace sonde::compat::display
