#pragma once

#include <array>
#include <optional>

#include "collector/machine.h"

// Where the core of the collector meets the folders tracing/heap and tracing/waits. A library
// without one of them has no_heap_hooks.cpp or no_wait_hooks.cpp in its place.

#include <link.h>
#include <stdio.h>

namespace sonde::collector {

struct Tracer;
namespace wine {
class Ntdll;
}

// The last steps of the start-up, whether or not the process is recorded.
void start_heap_hooks();
void start_wait_hooks();

// For a module that has been loaded since: the allocators that it imports, and those that it holds.
// The second only before any of its code has run.
void trace_allocators_of(const link_map& module);
void trace_linked_allocators_of(const link_map& module);
// Likewise for the locks of OpenMP that it imports.
void trace_locks_of(const link_map& module);

// For a stream of stdio that has just been opened on a descriptor, or null. Returns it.
FILE* trace_new_stream(FILE* stream);

// In a process of Wine's, before any of the Windows program has run. They are in tracing/wine.
void start_windows_unload_hooks(const wine::Ntdll& ntdll);
void start_windows_heap_hooks(const wine::Ntdll& ntdll);
void start_windows_wait_hooks(const wine::Ntdll& ntdll);

// These are safe in a signal handler. The first is for the thread that ends its process, and the
// second for one that is about to start a thread, a process or a program.
void look_at_memory_before_end();
void note_spawn();

// Around a call of the core's own hooks that waits for a child. `token` is any address in the
// caller's frame.
void begin_wait_for_child(const void* token, const void* function);
void end_wait_for_child(const void* token);

template <typename Function, typename... Arguments>
auto as_wait_for_child(Function* function, Arguments... arguments) {
  const auto* token = static_cast<const void*>(&function);
  begin_wait_for_child(token, reinterpret_cast<const void*>(function));
  const auto result = function(arguments...);
  end_wait_for_child(token);
  return result;
}

// Makes a call of syscall() through libc, and returns minus the error number on failure.
using SystemCallArguments = std::array<machine::Word, 6>;
long call_through_libc(long number, const SystemCallArguments& arguments);
// The same for a call that is traced. It does nothing for any other.
std::optional<long> trace_system_call(long number, const SystemCallArguments& arguments);

}  // namespace sonde::collector
