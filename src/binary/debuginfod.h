#pragma once

// Files by build id from the servers in DEBUGINFOD_URLS, through elfutils' client and its cache.
// Nothing is fetched unless search().debuginfod is set.

#include <optional>
#include <string>

namespace sonde::binary {

// Throws an Error if the client library is not installed or no server is named.
void require_debuginfod();

// Each gives a path in the cache.
std::optional<std::string> fetch_debug_file(const std::string& build_id);
std::optional<std::string> fetch_executable(const std::string& build_id);
std::optional<std::string> fetch_source(const std::string& build_id, const std::string& path);

}  // namespace sonde::binary
