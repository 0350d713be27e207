#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "binary/format.h"

namespace sonde::binary {

bool is_pe(std::string_view bytes);

// A Windows program or DLL. The bytes must outlive the result. Throws an Error if the headers are
// damaged.
std::unique_ptr<Format> open_pe(const std::string& path, std::string_view bytes);

}  // namespace sonde::binary
