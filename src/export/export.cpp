#include "export/export.h"

#include <array>

namespace sonde::exports {

std::span<const Format> formats() {
  using query::Detail;
  static constexpr std::array kFormats = {
      Format{"folded", Detail::kStacks, write_folded},
      Format{"pprof", Detail::kThreads, write_pprof, true},
      Format{"firefox", Detail::kSamples, write_firefox},
      Format{"callgrind", Detail::kStacks, write_callgrind},
      Format{"svg", Detail::kStacks, write_flame_graph},
      Format{"gmon", Detail::kStacks, nullptr, true},
  };
  return kFormats;
}

}  // namespace sonde::exports
