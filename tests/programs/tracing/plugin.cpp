// A C++ library for plugin_host.c.
#include <new>

#include "tracing.h"

extern "C" FRAME int use_new(size_t too_much) {
  escape(new char[77]);
  delete static_cast<int*>(escape(new int));
  try {
    escape(new char[too_much]);
  } catch (const std::bad_alloc&) {
    return 0;
  }
  return 1;
}
