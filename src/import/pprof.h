#pragma once

// pprof's profile.proto, gzipped or not.

#include <string>
#include <string_view>

#include "model/profile.h"

namespace sonde::import {

bool is_pprof(std::string_view start);

// Each sample type becomes a metric. Throws an Error that names `path`.
model::Profile read_pprof(std::string_view bytes, const std::string& path);

}  // namespace sonde::import
