#pragma once

// QEMU's user-mode emulators, as in `qemu-aarch64 -L ROOT ./app`. The collector goes into the
// program that they run, their guest.

#include <string_view>

#include "inject/program.h"

namespace sonde::inject {

// The guest's path, or null if `path` is no such emulator. `arguments` may be null.
const char* find_guest(std::string_view path, char* const* arguments);

// Like inspect(), but of the guest if it is of an ABI that sonde knows and `host` cannot run.
Program inspect_command(int folder, const char* path, char* const* arguments, wire::Abi host);

}  // namespace sonde::inject
