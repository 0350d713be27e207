#pragma once

// Replacing functions by their symbol alone. libc's headers declare some of them under other names,
// or only with _FORTIFY_SOURCE or 64-bit time.
//
// Exceptions and thread cancellation pass through a replacement and run no destructor of it, so it
// must hold nothing while it calls the next definition.

#include "collector/hooks/hook.h"

// Starts the definition of the replacement of NAME, and defines next_NAME() like SONDE_NEXT.
#define SONDE_REPLACE(name, Result, parameters)                                                \
  [[gnu::used, gnu::section("sonde_next")]] static constinit Next next_entry_##name = {#name}; \
  SONDE_HOOK Result replace_##name parameters asm(#name);                                      \
  [[maybe_unused]] static auto next_##name() {                                                 \
    return reinterpret_cast<decltype(&replace_##name)>(next_entry_##name.get());               \
  }                                                                                            \
  Result replace_##name parameters

// Replaces NAME, whose parameters have the types given last, by `wrapper(next, arguments...)`.
#define SONDE_WRAP(name, wrapper, Result, ...)                              \
  SONDE_REPLACE(name, Result, (SONDE_LIST(SONDE_PARAMETER, __VA_ARGS__))) { \
    return wrapper(next_##name(), SONDE_LIST(SONDE_ARGUMENT, __VA_ARGS__)); \
  }

// The same for a function that only an ABI with 32-bit time has, as its form for 64-bit time.
#if __TIMESIZE == 32
#define SONDE_WRAP_32(...) SONDE_WRAP(__VA_ARGS__)
#else
#define SONDE_WRAP_32(...)
#endif

#define SONDE_PARAMETER(Type, name) Type name
#define SONDE_ARGUMENT(Type, name) name
#define SONDE_LIST(each, ...)                                                            \
  SONDE_SEVENTH(__VA_ARGS__, SONDE_6, SONDE_5, SONDE_4, SONDE_3, SONDE_2, SONDE_1)(each, \
                                                                                   __VA_ARGS__)
#define SONDE_SEVENTH(a, b, c, d, e, f, seventh, ...) seventh
#define SONDE_1(each, Type) each(Type, a)
#define SONDE_2(each, Type, ...) each(Type, b), SONDE_1(each, __VA_ARGS__)
#define SONDE_3(each, Type, ...) each(Type, c), SONDE_2(each, __VA_ARGS__)
#define SONDE_4(each, Type, ...) each(Type, d), SONDE_3(each, __VA_ARGS__)
#define SONDE_5(each, Type, ...) each(Type, e), SONDE_4(each, __VA_ARGS__)
#define SONDE_6(each, Type, ...) each(Type, f), SONDE_5(each, __VA_ARGS__)

namespace sonde::collector {

// These call the next definition of a function, with the arguments in their exact types.
template <Next& entry, typename Result, typename... Arguments>
Result call_next(Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(entry.get())(arguments...);
}

// Only once the hooks have been started. It is one instruction, for functions that programs call
// millions of times a second.
template <Next& entry, typename Result, typename... Arguments>
[[gnu::always_inline]] inline Result call_known_next(Arguments... arguments) {
  void* next = entry.address.load(std::memory_order_relaxed);
  return reinterpret_cast<Result (*)(Arguments...)>(next)(arguments...);
}

// A pointer that a replacement only passes on.
using Opaque = const void*;

}  // namespace sonde::collector
