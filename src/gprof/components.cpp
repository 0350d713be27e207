#include "gprof/components.h"

#include <algorithm>
#include <limits>

namespace sonde::gprof {

// Tarjan's algorithm, with a path of its own, since call chains can be deeper than the stack.
std::vector<std::vector<SymbolId>> find_components(
    const Table<std::vector<SymbolId>, SymbolId>& callees) {
  constexpr std::size_t kUnseen = 0;
  constexpr std::size_t kDone = std::numeric_limits<std::size_t>::max();
  struct Visit {
    SymbolId symbol;
    std::size_t position;  // in `open`, from 1
    std::size_t next_callee = 0;
  };

  std::vector<std::vector<SymbolId>> components;
  std::vector<SymbolId> open;
  std::vector<Visit> path;
  Table<std::size_t, SymbolId> lowest_reached(callees.size(), kUnseen);
  const auto enter = [&](SymbolId symbol) {
    open.push_back(symbol);
    lowest_reached[symbol] = open.size();
    path.push_back({symbol, open.size()});
  };

  for (const SymbolId root : callees.ids()) {
    if (lowest_reached[root] == kUnseen) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      std::size_t& lowest = lowest_reached[visit.symbol];
      if (visit.next_callee < callees[visit.symbol].size()) {
        const SymbolId callee = callees[visit.symbol][visit.next_callee];
        if (lowest_reached[callee] == kUnseen) {
          enter(callee);
        } else {
          lowest = std::min(lowest, lowest_reached[callee]);
          ++visit.next_callee;
        }
        continue;
      }
      if (lowest == visit.position) {
        components.emplace_back(open.begin() + visit.position - 1, open.end());
        open.resize(visit.position - 1);
        for (const SymbolId member : components.back()) lowest_reached[member] = kDone;
      }
      path.pop_back();
    }
  }
  return components;
}

}  // namespace sonde::gprof
