#pragma once

#include <cstdint>
#include <variant>

#include "model/mapped_ranges.h"

namespace sonde::record {

// The addresses that a process has mapped without access. V8 and many arenas take their memory
// from those by mprotect. That call counts for nothing anywhere else.
class Reservations {
 public:
  void add(std::uint64_t start, std::uint64_t end) {
    unmap(start, end);
    closed_.add({start, end});
  }
  void unmap(std::uint64_t start, std::uint64_t end) {
    for (Ranges* ranges : {&closed_, &open_}) ranges->unmap(start, end, [](const Ranges::Cut&) {});
  }

  // These call `visit(start, end)` for each part that changes.
  template <typename Visit>
  void open(std::uint64_t start, std::uint64_t end, Visit visit) {
    move(closed_, open_, start, end, visit);
  }
  template <typename Visit>
  void close(std::uint64_t start, std::uint64_t end, Visit visit) {
    move(open_, closed_, start, end, visit);
  }

 private:
  using Ranges = model::MappedRanges<std::monostate>;

  template <typename Visit>
  static void move(Ranges& from, Ranges& to, std::uint64_t start, std::uint64_t end, Visit visit) {
    from.unmap(start, end, [&](const Ranges::Cut& cut) {
      to.add(cut.gone);
      visit(cut.gone.start, cut.gone.end);
    });
  }

  Ranges closed_;
  Ranges open_;
};

}  // namespace sonde::record
