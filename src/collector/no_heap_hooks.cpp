#include <sys/mman.h>

#include "collector/mappings.h"
#include "collector/tracing.h"
#include "collector/tracing/replace.h"

namespace sonde::collector {
namespace {

void* watched_map(auto next, void* wanted, std::size_t size, int protection, int flags,
                  int descriptor, auto offset) {
  void* address = next(wanted, size, protection, flags, descriptor, offset);
  if (address != MAP_FAILED) note_mapping(address, size, protection, descriptor, offset);
  return address;
}

}  // namespace

SONDE_WRAP(mmap, watched_map, void*, void*, std::size_t, int, int, int, __off_t)
SONDE_WRAP(mmap64, watched_map, void*, void*, std::size_t, int, int, int, std::int64_t)

void start_heap_hooks() {}
void look_at_memory_before_end() {}
void start_windows_unload_hooks(const wine::Ntdll& /*ntdll*/) {}
void start_windows_heap_hooks(const wine::Ntdll& /*ntdll*/) {}
void trace_allocators_of(const link_map& /*module*/) {}
void trace_linked_allocators_of(const link_map& /*module*/) {}

}  // namespace sonde::collector
