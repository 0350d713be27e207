#pragma once

#include <linux/filter.h>

namespace sonde::collector {

// Call before the program installs a seccomp filter, or with null before it enters strict mode. If
// a system call of ours would then end the program, this stops the recording of the process.
void prepare_for_sandbox(const sock_fprog* filter);

}  // namespace sonde::collector
