#pragma once

// What the listings of gprof and of gprofng have in common.

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace sonde::gprof {

// Whether `name` is the path, or its last parts.
inline bool names_file(std::string_view name, std::string_view path) {
  if (!path.ends_with(name)) return false;
  return path.size() == name.size() || path[path.size() - name.size() - 1] == '/';
}

// Like printable(), but tabs stay.
inline std::string printable_source(std::string_view line) {
  std::vector<std::string> pieces;
  for (const std::string_view piece : split(line, '\t')) pieces.push_back(printable(piece));
  return join(pieces, "\t");
}

}  // namespace sonde::gprof
