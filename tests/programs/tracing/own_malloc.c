// Defines malloc itself, where no preloaded library can replace it.
#include "tracing.h"

void* __libc_malloc(size_t size);

void* malloc(size_t size) { return __libc_malloc(size); }

int main(void) { free(escape(malloc(100))); }
