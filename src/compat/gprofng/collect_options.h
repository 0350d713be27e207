#pragma once

#include <optional>

#include "compat/gprofng/collect_request.h"
#include "compat/gprofng/commands.h"

namespace sonde::compat::gprofng {

// None if it has printed the help or the version. Throws a UsageError.
std::optional<CollectRequest> parse_collect_arguments(const Arguments& arguments);

}  // namespace sonde::compat::gprofng
