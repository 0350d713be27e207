// Allocates in every way, each from a function of its own. test_heap.py has the sums.
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <new>

#include "tracing.h"

constexpr size_t kPage = 4096;
constexpr std::align_val_t kAligned{256};
// Hidden from the compiler, which would warn.
volatile size_t too_much = SIZE_MAX - 100 * kPage;

FRAME __attribute__((constructor)) void before_main() { escape(malloc(11)); }

FRAME void malloc_family() {
  void* blocks[7] = {malloc(1),          calloc(2, 5),  aligned_alloc(64, 128),
                     memalign(64, 1000), valloc(10000), reallocarray(nullptr, 1000, 100)};
  CHECK(posix_memalign(&blocks[6], 64, 1000000) == 0);
  for (void* block : blocks) free(escape(block));
}

FRAME void operators() {
  operator delete(escape(operator new(1)));
  operator delete[](escape(operator new[](2)));
  operator delete(escape(operator new(4, std::nothrow)), std::nothrow);
  operator delete[](escape(operator new[](8, std::nothrow)), std::nothrow);
  operator delete(escape(operator new(16)), size_t{16});
  operator delete[](escape(operator new[](32)), size_t{32});
  operator delete(escape(operator new(64, kAligned)), kAligned);
  operator delete[](escape(operator new[](128, kAligned)), kAligned);
  operator delete(escape(operator new(256, kAligned, std::nothrow)), kAligned, std::nothrow);
  operator delete[](escape(operator new[](512, kAligned, std::nothrow)), kAligned, std::nothrow);
  operator delete(escape(operator new(1024, kAligned)), size_t{1024}, kAligned);
  operator delete[](escape(operator new[](2048, kAligned)), size_t{2048}, kAligned);
}

FRAME void failing_new() {
  try {
    escape(operator new(too_much));
  } catch (const std::bad_alloc&) {
    return;
  }
  abort();
}

FRAME void after_exception() { escape(malloc(13)); }

FRAME void growing() {
  void* block = escape(malloc(100));
  block = escape(realloc(block, 300000));
  CHECK(!realloc(block, too_much));  // NOLINT(bugprone-suspicious-realloc-usage)
}

FRAME void mappings() {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  auto* holed = static_cast<char*>(mmap(nullptr, 10 * kPage, PROT_READ | PROT_WRITE, flags, -1, 0));
  CHECK(munmap(holed + 2 * kPage, 3 * kPage) == 0);
  CHECK(munmap(holed + 1, kPage) != 0);
  void* moved = mmap64(nullptr, kPage, PROT_READ, flags, -1, 0);
  CHECK(munmap(mremap(moved, kPage, 20 * kPage, MREMAP_MAYMOVE), 20 * kPage) == 0);
  escape(mmap(nullptr, 1000 * kPage, PROT_NONE, flags, -1, 0));
}

// Opens pages 0 to 5 and 4 to 9, closes 2 and 3, and opens 3 again.
FRAME void reserving() {
  constexpr int kOpen = PROT_READ | PROT_WRITE;
  auto* room =
      static_cast<char*>(mmap(nullptr, 100 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  CHECK(mprotect(room, 6 * kPage, kOpen) == 0);
  CHECK(mprotect(room + 4 * kPage, 5 * kPage + 1, kOpen) == 0);
  CHECK(mprotect(room, 10 * kPage, PROT_READ) == 0);
  CHECK(mprotect(room + 2 * kPage, 2 * kPage, PROT_NONE) == 0);
  CHECK(mprotect(room + 3 * kPage, kPage, kOpen) == 0);
  CHECK(munmap(room + 9 * kPage, 91 * kPage) == 0);
  CHECK(mprotect(room + 9 * kPage, kPage, kOpen) != 0);
  alignas(kPage) static char not_reserved[kPage];
  CHECK(mprotect(not_reserved, kPage, kOpen) == 0);
}

FRAME void* at_peak() { return escape(malloc(50000000)); }
FRAME void after_peak() { free(escape(malloc(40000000))); }

// The allocator soon hands each freed address to the producer again.
constexpr int kHandedOver = 20000;
int line[2];

FRAME void* produce(void* /*unused*/) {
  for (int i = 0; i < kHandedOver; i++) {
    void* block = malloc(48);
    CHECK(write(line[1], &block, sizeof block) == sizeof block);
  }
  return nullptr;
}

FRAME void consume() {
  pthread_t producer;
  CHECK(pipe(line) == 0 && pthread_create(&producer, nullptr, produce, nullptr) == 0);
  for (int i = 0; i < kHandedOver; i++) {
    void* block = nullptr;
    CHECK(read(line[0], &block, sizeof block) == sizeof block);
    free(block);
  }
  pthread_join(producer, nullptr);
}

FRAME void* before_fork() { return escape(malloc(17)); }
FRAME void in_child() { escape(malloc(19)); }

int main() {
  malloc_family();
  operators();
  failing_new();
  after_exception();
  growing();
  mappings();
  reserving();
  free(at_peak());
  after_peak();
  consume();
  void* inherited = before_fork();
  if (fork() == 0) {
    free(inherited);
    in_child();
    _exit(0);
  }
  wait(nullptr);
}
