#pragma once

// Whether this process runs CPython. All of this is safe in a signal handler.

#include <atomic>
#include <cstdint>

#include "collector/elf_image.h"
#include "collector/runtime_memory.h"
#include "runtime/python/interpreter.h"
#include "unwind/frame.h"

namespace sonde::collector::python {

struct Found {
  runtime::python::Interpreter interpreter;
  ElfImage image;
  unwind::Code code;  // of that module
};

// Null until a module with an interpreter is seen. It does not change afterwards.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is constinit
[[gnu::visibility("hidden")]] extern constinit std::atomic<const Found*> found;

// For each module that the program starts with, and for any other when a stack first holds it.
void look_in(const ElfImage& image, const unwind::Code& code);

// An address that the interpreter's module exports, or null. The module must still be loaded.
void* find_export(const Found& python, const char* symbol);

// The interpreter has no other pthread mutex or condition variable than those of its GILs.
bool is_part_of_gil(const void* mutex_or_condition);

}  // namespace sonde::collector::python
