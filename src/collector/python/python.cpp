#include "collector/python/python.h"

#include "collector/loaded_exports.h"
#include "collector/safe_read.h"

namespace sonde::collector::python {
namespace {

constinit Found first_found;
constinit std::atomic<bool> is_claimed = false;

}  // namespace

constinit std::atomic<const Found*> found = nullptr;

void look_in(const ElfImage& image, const unwind::Code& code) {
  if (is_claimed || image.address_of(PT_DYNAMIC) == 0) return;
  OwnMemory memory;
  runtime::python::Interpreter interpreter;
  if (!find_interpreter(LoadedExports(image), memory, sizeof(void*) == 8, interpreter) ||
      is_claimed.exchange(true)) {
    return;
  }
  first_found = {interpreter, image, code};
  found = &first_found;
}

void* find_export(const Found& python, const char* symbol) {
  return reinterpret_cast<void*>(LoadedExports(python.image).find(symbol).start);
}

bool is_part_of_gil(const void* mutex_or_condition) {
  const Found* python = found;
  if (!python || !python->interpreter.is_supported) return false;
  const runtime::python::Interpreter& interpreter = python->interpreter;
  const auto address = reinterpret_cast<std::uintptr_t>(mutex_or_condition);
  if (interpreter.runtime.holds(address)) return true;
  // From 3.12 each further interpreter may have its own.
  OwnMemory memory;
  return interpreter.minor_version() >= 12 &&
         find_among_interpreters(interpreter, memory, [&](std::uint64_t state) {
           return address - state < static_cast<std::uint64_t>(interpreter.layout.interpreter_size);
         });
}

}  // namespace sonde::collector::python
