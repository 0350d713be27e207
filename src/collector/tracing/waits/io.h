#pragma once

// The kinds of I/O call that the hooks of descriptors and of stdio share.

#include "collector/tracing/waits/call.h"
#include "collector/tracing/waits/descriptors.h"

namespace sonde::collector {

inline std::uint64_t bytes_in(long result) { return result > 0 ? result : 0; }

template <typename Call, typename... EffectOf>
auto trace_io(int descriptor, Call call, EffectOf... effect_of) {
  if (!traces_io()) return call();
  return trace_call({.activity = wire::Activity::kIo, .descriptor = descriptor}, call,
                    effect_of...);
}

template <typename Call>
long trace_reading(int descriptor, Call call) {
  return trace_io(descriptor, call,
                  [](long result) { return CallEffect{.bytes_read = bytes_in(result)}; });
}

template <typename Call>
long trace_writing(int descriptor, Call call) {
  return trace_io(descriptor, call,
                  [](long result) { return CallEffect{.bytes_written = bytes_in(result)}; });
}

template <typename Call>
int trace_closing(int descriptor, Call call) {
  const int result = trace_io(descriptor, call);
  forget_descriptor(descriptor);
  return result;
}

}  // namespace sonde::collector
