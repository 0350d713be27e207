// Takes as many bytes from operator new as from malloc, in turns: 100 million from each.
#include <cstdlib>

#include "tracing.h"

FRAME void by_new(size_t size) { delete[] static_cast<char*>(escape(new char[size])); }
FRAME void by_malloc(size_t size) { std::free(escape(std::malloc(size))); }

int main() {
  for (int i = 0; i < 1000000; i++) {
    by_new(100);
    by_malloc(100);
  }
}
