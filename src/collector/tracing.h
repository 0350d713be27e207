#pragma once

// Where the core of the collector meets the folder tracing/. That folder is only in the library
// that --heap, --locks, --io and --wall load; the plain library has no_tracing.cpp in its place.

namespace sonde::collector {

struct Tracer;

// The last step of the start-up, whether or not the process is recorded.
void start_tracing();

// Around a call of the core's own hooks that may sleep. `token` is any address in the caller's
// frame.
void begin_traced_wait(const void* token);
void end_traced_wait(const void* token);

template <typename Call>
auto as_traced_wait(Call call) {
  begin_traced_wait(&call);
  const auto result = call();
  end_traced_wait(&call);
  return result;
}

}  // namespace sonde::collector
