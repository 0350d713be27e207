#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

#include "report/listing.h"

namespace sonde::report {

// What the place that text goes to can show.
struct Style {
  static constexpr std::size_t kFileWidth = 120;

  std::size_t width = kFileWidth;
  bool terminal = false;
  bool colour = false;
  bool unicode = false;

  // Asks the terminal, and heeds COLUMNS, NO_COLOR, TERM and the locale.
  static Style of(std::FILE* stream);

  std::string paint(std::string_view text, Tone tone) const;
  // Makes text printable and breaks it between words. Lines after the first are indented.
  std::string paragraph(std::string_view text, std::size_t indent = 2) const;
};

}  // namespace sonde::report
