#pragma once

// Looks for exported functions as the loader does. dlsym allocates when it finds none, which would
// start the program's allocator before its environment is set, and it takes a program's PLT entry
// for a definition.

#include <string_view>

namespace sonde::collector {

// The default version in the first module after the collector, or null.
void* find_next_definition(std::string_view name);

// Whether a module that precedes the collector defines it, so that a replacement is never called.
bool is_defined_ahead(std::string_view name);

}  // namespace sonde::collector
