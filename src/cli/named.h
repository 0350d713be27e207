#pragma once

// For an option that picks an entry of a table by its name.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace sonde::cli {

template <typename Entry>
std::vector<std::string> names_of(std::span<const Entry> entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) names.emplace_back(entry.name);
  return names;
}

// `name` is one of names_of(entries).
template <typename Entry>
const Entry& named(std::span<const Entry> entries, std::string_view name) {
  return *std::ranges::find(entries, name, &Entry::name);
}

}  // namespace sonde::cli
