// malloc and its family.

#include <cstddef>

#include "collector/tracing/heap.h"
#include "collector/tracing/replace.h"
#include "collector/tracing/tracer.h"

namespace sonde::collector {
namespace {

using std::size_t;

// The call that operator new makes has been dealt with there.
[[gnu::always_inline]] inline bool skips(size_t size) {
  if (!heap::thread_state.is_in_new) return heap::skips(size);
  heap::thread_state.is_in_new = false;
  return true;
}

// Apart from its caller, so that an allocation that is skipped needs no stack frame.
template <typename Next, typename... Arguments>
[[gnu::noinline]] void* allocate_and_record(size_t size, Next next, Arguments... arguments) {
  if (!heap::picks(size)) return next(arguments...);
  void* block = next(arguments...);
  heap::record_allocation(block, size);
  return block;
}

template <typename Next, typename... Arguments>
[[gnu::always_inline]] inline void* allocate(size_t size, Next next, Arguments... arguments) {
  if (skips(size)) [[likely]]
    return next(arguments...);
  return allocate_and_record(size, next, arguments...);
}

void* allocate_plain(auto next, size_t size) { return allocate(size, next, size); }

void* allocate_aligned(auto next, size_t alignment, size_t size) {
  return allocate(size, next, alignment, size);
}

// If the product overflows, the call fails.
void* allocate_array(auto next, size_t count, size_t size) {
  return allocate(count * size, next, count, size);
}

[[gnu::noinline]] void record_and_free(void* block, void (*next)(void*)) {
  if (heap::may_be_known(block)) heap::record_release(block);
  next(block);
}

}  // namespace

SONDE_WRAP(malloc, allocate_plain, void*, size_t)
SONDE_WRAP(valloc, allocate_plain, void*, size_t)
SONDE_WRAP(pvalloc, allocate_plain, void*, size_t)
SONDE_WRAP(calloc, allocate_array, void*, size_t, size_t)
SONDE_WRAP(memalign, allocate_aligned, void*, size_t, size_t)
SONDE_WRAP(aligned_alloc, allocate_aligned, void*, size_t, size_t)

SONDE_REPLACE(posix_memalign, int, (void** block, size_t alignment, size_t size)) {
  const bool is_picked = !skips(size) && heap::picks(size);
  const int error = next_posix_memalign()(block, alignment, size);
  if (is_picked && error == 0) heap::record_allocation(*block, size);
  return error;
}

SONDE_REPLACE(free, void, (void* block)) {
  const auto next = next_free();
  if (heap::is_surely_unknown(block)) [[likely]]
    return next(block);
  record_and_free(block, next);
}

// It counts as a release and an allocation. glibc's reallocarray calls it too.
SONDE_REPLACE(realloc, void*, (void* old, size_t size)) {
  const bool was_known = heap::may_be_known(old) && heap::record_release(old);
  void* block = allocate(size, next_realloc(), old, size);
  if (was_known && !block && size != 0) {
    if (heap::mode == heap::Mode::kSampled) heap::sampled_blocks.add(old);
    send_traced(wire::ReleaseFailed{});
  }
  return block;
}

}  // namespace sonde::collector
