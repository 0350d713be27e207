// The functions that the compiler calls on its own. These copies are private to the collector, so
// that a sample never enters a sanitizer's or the program's version.

#include <cstddef>
#include <cstdint>

#include "collector/machine.h"

extern "C" {

void* memcpy(void* to, const void* from, std::size_t size) {
  sonde::collector::machine::copy_bytes(to, from, size);
  return to;
}

void* memset(void* to, int value, std::size_t size) {
  sonde::collector::machine::fill_bytes(to, value, size);
  return to;
}

int memcmp(const void* left, const void* right, std::size_t size) {
  const auto* a = static_cast<const unsigned char*>(left);
  const auto* b = static_cast<const unsigned char*>(right);
  for (std::size_t i = 0; i < size; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

void* memchr(const void* bytes, int wanted, std::size_t size) {
  auto* at = static_cast<unsigned char*>(const_cast<void*>(bytes));
  for (; size > 0; --size, ++at) {
    if (*at == static_cast<unsigned char>(wanted)) return at;
  }
  return nullptr;
}

// By whole aligned words, which never reach into another page. Each walk through a library that
// can be unloaded measures its path.
std::size_t strlen(const char* text) {
  using Word [[gnu::may_alias]] = std::uintptr_t;
  constexpr Word kOnes = UINTPTR_MAX / UINT8_MAX;
  const auto has_zero = [](Word word) { return ((word - kOnes) & ~word & kOnes << 7) != 0; };
  const char* at = text;
  for (; reinterpret_cast<std::uintptr_t>(at) % sizeof(Word) != 0; ++at) {
    if (*at == 0) return at - text;
  }
  while (!has_zero(*reinterpret_cast<const Word*>(at))) at += sizeof(Word);
  while (*at != 0) ++at;
  return at - text;
}

}  // extern "C"
