#pragma once

#include <string>
#include <string_view>

#include "cli/options.h"

namespace sonde::cli {

// Adds --metric. It takes any name, since counters and other tools' profiles bring their own.
void add_metric_option(Options& options, std::string& target, std::string_view purpose);

}  // namespace sonde::cli
