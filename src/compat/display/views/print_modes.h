#pragma once

// Tables as text, as separated values and as HTML.

#include <string_view>
#include <vector>

#include "compat/display/views/table.h"

namespace sonde::compat::display {

// A sorted table with its total, in the print mode of the session. `what` is such as "Functions".
void print_table(Session& session, std::string_view what, const MetricList& metrics,
                 std::vector<Row> rows);

}  // namespace sonde::compat::display
