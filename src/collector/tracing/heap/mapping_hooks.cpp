// The program's own anonymous mappings. Those of the allocator are left out, since the blocks in
// them count. glibc's allocator never calls these; the others are known by their return address.

#include <sys/mman.h>

#include <algorithm>
#include <cstdarg>
#include <span>

#include "collector/java/java.h"
#include "collector/libc/module_search.h"
#include "collector/libc/symbols.h"
#include "collector/libc/threads.h"
#include "collector/mappings.h"
#include "collector/tracing/heap/heap.h"
#include "collector/tracing/heap/python_hooks.h"
#include "collector/tracing/heap/resident_peak.h"
#include "collector/tracing/heap/start.h"
#include "collector/tracing/replace.h"
#include "collector/tracing/tracer.h"

namespace sonde::collector {
namespace {

using std::size_t;
using std::uintptr_t;

bool is_tracing_mappings = false;
constinit libc::Extent allocators[16];
std::size_t allocator_count = 0;

// For the replacement that this is inlined into.
[[gnu::always_inline]] inline bool is_own_call() {
  const auto caller = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  return is_tracing_mappings && !heap::is_in_allocator() &&
         std::ranges::none_of(std::span(allocators, allocator_count),
                              [&](const libc::Extent& code) { return code.has(caller); }) &&
         !libc::implements_threads(caller);
}

size_t in_whole_pages(size_t size) { return (size + page_size() - 1) / page_size() * page_size(); }

void record_unmapping(void* address, size_t size) {
  TracerLease tracer;
  if (!tracer) return;
  heap::look_for_resident_peak(tracer);
  tracer.send(wire::Unmapping{.address = reinterpret_cast<uintptr_t>(address),
                              .size = in_whole_pages(size)});
}

[[gnu::always_inline]] inline void* traced_map(auto next, void* wanted, size_t size, int protection,
                                               int flags, int descriptor, auto offset) {
  void* address = next(wanted, size, protection, flags, descriptor, offset);
  if (address == MAP_FAILED) return address;
  note_mapping(address, size, protection, descriptor, offset);
  if (!is_own_call()) return address;
  if (flags & MAP_FIXED) record_unmapping(address, size);
  const auto caller = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  if (!(flags & MAP_ANONYMOUS)) return address;
  // A runtime's objects count in place of the room that they lie in.
  const auto start = reinterpret_cast<uintptr_t>(address);
  if (heap::is_python_arena(caller, flags) || ((flags & MAP_FIXED) && java::is_in_heap(start)))
    return address;
  if (protection == PROT_NONE) {
    heap::record_mapping(start, in_whole_pages(size), wire::Allocation::kReservation);
  } else {
    heap::record_mapping(start, size, wire::Allocation::kMapping);
  }
  return address;
}

}  // namespace

void ignore_mappings_of(const void* allocator) {
  if (allocator_count == std::size(allocators)) return;
  allocators[allocator_count] = libc::find_extent(allocator);
  ++allocator_count;
}

void start_mapping_tracing() {
  ignore_mappings_of(libc::find_next_definition("malloc"));
  is_tracing_mappings = true;
}

SONDE_WRAP(mmap, traced_map, void*, void*, size_t, int, int, int, __off_t)
SONDE_WRAP(mmap64, traced_map, void*, void*, size_t, int, int, int, std::int64_t)

SONDE_REPLACE(munmap, int, (void* address, size_t size)) {
  if (!is_own_call()) return next_munmap()(address, size);
  record_unmapping(address, size);
  const int result = next_munmap()(address, size);
  if (result != 0) send_traced(wire::ReleaseFailed{});
  return result;
}

SONDE_REPLACE(mprotect, int, (void* address, size_t size, int protection)) {
  const int result = next_mprotect()(address, size, protection);
  if (result == 0 && address && is_own_call()) {
    heap::record_mapping(
        reinterpret_cast<uintptr_t>(address), in_whole_pages(size),
        protection == PROT_NONE ? wire::Allocation::kClosing : wire::Allocation::kOpening);
  }
  return result;
}

SONDE_REPLACE(mremap, void*, (void* old, size_t old_size, size_t size, int flags, ...)) {
  va_list rest;
  va_start(rest, flags);
  void* wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  if (!is_own_call()) return next_mremap()(old, old_size, size, flags, wanted);

  record_unmapping(old, old_size);
  void* address = next_mremap()(old, old_size, size, flags, wanted);
  if (address == MAP_FAILED) {
    send_traced(wire::ReleaseFailed{});
  } else {
    heap::record_mapping(reinterpret_cast<uintptr_t>(address), size, wire::Allocation::kRemapping);
  }
  return address;
}

}  // namespace sonde::collector
