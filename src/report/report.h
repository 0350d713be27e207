#pragma once

#include <cstdio>

#include "model/profile.h"
#include "report/view.h"

namespace sonde::report {

// Prints a view to `out`. CSV leaves no room for the audit and notices, so they go to `messages`.
void print_report(const View& view, const Subject& subject, const Request& request, std::FILE* out,
                  std::FILE* messages);

// The audit and the few hottest functions of a symbolized profile, for the end of `sonde record`.
void print_summary(const model::Profile& profile, std::FILE* out);

}  // namespace sonde::report
