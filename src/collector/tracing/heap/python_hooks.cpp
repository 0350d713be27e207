#include "collector/tracing/heap/python_hooks.h"

#include <sys/mman.h>

#include <atomic>
#include <cstddef>

#include "collector/python/code_watch.h"
#include "collector/python/python.h"
#include "collector/tracing/heap/heap.h"

namespace sonde::collector::heap {
namespace {

using std::size_t;

// PyMemAllocatorEx
struct Allocator {
  void* context;
  void* (*allocate)(void* context, size_t size);
  void* (*allocate_zeroed)(void* context, size_t count, size_t size);
  void* (*reallocate)(void* context, void* block, size_t size);
  void (*release)(void* context, void* block);
};

// PyMemAllocatorDomain. The raw one is malloc.
enum Domain : int { kBuffers = 1, kObjects = 2 };

// Written once, before the hooks are set.
Allocator originals[kObjects + 1];
void* (*state_of_this_thread)();
std::atomic<bool> has_python_hooks = false;

// The original may call malloc or mmap for the same bytes.
template <typename Call>
[[gnu::always_inline]] inline void* allocate_object(size_t size, Call call) {
  const bool is_picked = !skips(size) && picks(size);
  const size_t position = thread_state.picker.position();
  thread_state.is_in_new = thread_state.is_in_python = true;
  void* block = call();
  thread_state.is_in_new = thread_state.is_in_python = false;
  thread_state.picker.set_position(position);
  if (is_picked) record_allocation(block, size, state_of_this_thread());
  return block;
}

template <Domain domain>
struct Hooks {
  static void* allocate(void* context, size_t size) {
    return allocate_object(size, [&] { return originals[domain].allocate(context, size); });
  }

  static void* allocate_zeroed(void* context, size_t count, size_t size) {
    return allocate_object(count * size,
                           [&] { return originals[domain].allocate_zeroed(context, count, size); });
  }

  static void* reallocate(void* context, void* old, size_t size) {
    const bool was_known = !is_surely_unknown(old) && record_release(old);
    void* block = allocate_object(size, [&] {
      thread_state.being_deleted = old;
      void* moved = originals[domain].reallocate(context, old, size);
      thread_state.being_deleted = nullptr;
      return moved;
    });
    if (was_known && !block) record_failed_release(old);
    return block;
  }

  static void release(void* context, void* block) {
    if (is_surely_unknown(block)) return originals[domain].release(context, block);
    if (domain == kObjects) python::code_watch.note_release(block);
    record_release(block);
    thread_state.being_deleted = block;
    originals[domain].release(context, block);
    thread_state.being_deleted = nullptr;
  }

  // The context stays, so another thread that sees half of the change still makes a sound call.
  static void set(const python::Found& python) {
    using Access = void (*)(Domain, Allocator*);
    reinterpret_cast<Access>(find_export(python, "PyMem_GetAllocator"))(domain, &originals[domain]);
    Allocator hooks = {originals[domain].context, allocate, allocate_zeroed, reallocate, release};
    reinterpret_cast<Access>(find_export(python, "PyMem_SetAllocator"))(domain, &hooks);
  }
};

// Until its first interpreter state exists, CPython may still replace its allocator, as for -X dev.
bool has_chosen_allocator(const python::Found& python) {
  const runtime::python::Interpreter& interpreter = python.interpreter;
  OwnMemory memory;
  const runtime::Fields first(memory,
                              interpreter.runtime.start + interpreter.layout.runtime_interpreters,
                              sizeof(std::uint64_t), python.code.is_permanent);
  return first && first.at(0) != 0;
}

}  // namespace

bool awaits_python() {
  const python::Found* python = python::found;
  if (!python || has_python_hooks || !python->interpreter.is_supported) return false;
  if (!has_chosen_allocator(*python)) return true;
  if (has_python_hooks.exchange(true)) return false;
  state_of_this_thread =
      reinterpret_cast<void* (*)()>(find_export(*python, "PyGILState_GetThisThreadState"));
  Hooks<kBuffers>::set(*python);
  Hooks<kObjects>::set(*python);
  if (mode == Mode::kExact && python->interpreter.layout.code_version == 0)
    python::code_watch.start();
  return false;
}

bool is_python_arena(std::uintptr_t caller, int flags) {
  const python::Found* python = python::found;
  if (!python || !python->interpreter.is_supported) return false;
  if (thread_state.is_in_python) return true;
  if (caller - python->code.start >= python->code.size) return false;
  // The first arena may come before the hooks are set, and so does mimalloc's first gigabyte.
  if (!has_python_hooks && !awaits_python()) return true;
  return (flags & MAP_NORESERVE) != 0 && python->interpreter.minor_version() >= 13;
}

}  // namespace sonde::collector::heap
