#include "export/export.h"

#include <array>

namespace sonde::exports {

std::span<const Format> formats() {
  using query::Detail;
  static constexpr std::array kFormats = {
      Format{"folded", Detail::kStacks, write_folded},
  };
  return kFormats;
}

}  // namespace sonde::exports
