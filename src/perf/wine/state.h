#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "perf/wine/call_paths.h"

namespace sonde::perf::wine {

// What walks have learnt of a process under Wine.
struct ProcessState {
  std::uint64_t ntdll = 0;                  // where the 64-bit one is loaded
  std::optional<std::uint64_t> table_list;  // none until it is needed
  bool is_wow64 = false;
  std::uint32_t frame_field = 0;  // in the TEB; 0 until a walk has met a dispatcher
  std::uint64_t some_teb = 0;     // of any thread, which may have ended
};

struct ThreadState {
  std::uint64_t teb = 0;
  std::uint64_t searches_for_teb = 0;
  CallPaths paths;
  std::map<std::uint64_t, Call> causes_of_callbacks;  // by their stack pointers
};

}  // namespace sonde::perf::wine
