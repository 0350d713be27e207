#pragma once

#include <string_view>

#include "model/trace.h"
#include "wire/trace_records.h"

namespace sonde::record {

// Such as `/etc/hosts`, `pipe:[4711]` or `tcp 127.0.0.1:40000 -> 127.0.0.1:80`.
model::Resource describe_descriptor(const wire::DescriptorName& record, std::string_view tail);

}  // namespace sonde::record
