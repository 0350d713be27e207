#pragma once

#include <set>
#include <string>

namespace sonde::query {

using Crates = std::set<std::string, std::less<>>;

// The crates that Cargo fetched for a program that lies in a project's `target` folder, from the
// project's Cargo.lock. Empty if there is none.
Crates fetched_crates(const std::string& program);

// What gives this program debug data, to follow "Build it with".
const char* debug_option_for(const std::string& program);

}  // namespace sonde::query
