// The large tables of a profile are read at random. On huge pages they cost far fewer page faults
// and misses of the TLB, and most systems give those only to memory that asks.

#include <sys/mman.h>

#include <cstdlib>
#include <new>

void* operator new(std::size_t size) {
  constexpr std::size_t kHugePage = 2 << 20;
  void* block = nullptr;
  if (size < kHugePage) {
    block = std::malloc(size != 0 ? size : 1);
  } else if (posix_memalign(&block, kHugePage, size) == 0) {
    madvise(block, size / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  if (!block) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
