#pragma once

#include <cstdio>

#include "report/listing.h"

namespace sonde::report {

// A line of keys and a line for each row, quoted as RFC 4180 says. Text is made printable, and
// cannot start a spreadsheet formula.
void print_csv(const Listing& listing, std::FILE* out);

}  // namespace sonde::report
