#include "query/cargo.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace sonde::query {

Crates fetched_crates(const std::string& program) try {
  const std::size_t target = program.rfind("/target/");
  if (target == program.npos) return {};
  const std::string lock = read_file(program.substr(0, target) + "/Cargo.lock");
  // Cargo writes a package's name first, and a source only for a package from elsewhere.
  Crates crates;
  std::string name;
  for (const std::string_view line : split(lock, '\n')) {
    const std::vector<std::string_view> parts = split(line, '"');
    if (parts.size() < 2) continue;
    if (parts[0] == "name = ") name = parts[1];
    if (parts[0] != "source = ") continue;
    std::ranges::replace(name, '-', '_');
    crates.insert(name);
  }
  return crates;
} catch (const Error&) {
  return {};
}

const char* debug_option_for(const std::string& program) {
  const bool is_release = program.find("/target/") != std::string::npos &&
                          program.find("/release/") != std::string::npos;
  return is_release ? "CARGO_PROFILE_RELEASE_DEBUG=true" : "-g";
}

}  // namespace sonde::query
