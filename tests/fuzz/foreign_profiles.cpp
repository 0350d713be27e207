// The readers of pprof files and of folded stacks, and the queries on what they give.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/error.h"
#include "import/folded.h"
#include "import/pprof.h"
#include "queries.h"

namespace {

using namespace sonde;

std::optional<model::Profile> read(std::string_view bytes) try {
  if (import::is_pprof(bytes)) return import::read_pprof(bytes, "input");
  if (import::is_folded(bytes)) return import::read_folded(bytes, "input");
  return std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::optional<model::Profile> profile = read({reinterpret_cast<const char*>(data), size});
  if (profile) validate_and_query(*profile);
  return 0;
}
