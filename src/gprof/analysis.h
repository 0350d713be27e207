#pragma once

// gprof's model of a program: every call of a function takes the same time, so a caller bears a
// share of its callee's time by its share of the calls. Functions that call each other in a circle
// form a cycle, which acts as one function. Times are in samples.

#include <cstdint>
#include <vector>

#include "gprof/symspec.h"
#include "gprof/tally.h"

namespace sonde::gprof {

struct Times {
  double self = 0;
  double children = 0;

  double total() const { return self + children; }
};

struct Arc : Call {
  Times passed;  // from the callee, or its cycle, to the caller
};
using ArcId = Id<Arc>;

// What functions and cycles have in common.
struct Entry {
  std::uint64_t calls = 0;        // from others
  std::uint64_t inner_calls = 0;  // from itself, or between a cycle's members
  Times measured;
  double share = 0;  // of its time that the call graph counts; 1 unless -n or -N apply
  Times counted;     // in the call graph
  bool is_shown = false;
};

struct Cycle : Entry {
  std::vector<SymbolId> members;
};
using CycleId = Id<Cycle>;

struct Node : Entry {
  CycleId cycle;
  std::vector<ArcId> callers;
  std::vector<ArcId> callees;
  bool is_in_flat_profile = false;
};

struct Analysis {
  Table<Node, SymbolId> nodes;
  Table<Arc> arcs;  // one for each pair
  Table<Cycle> cycles;
  double flat_samples = 0;
  double graph_samples = 0;

  // The function's cycle, or else the function.
  const Entry& whole_of(SymbolId symbol) const;
  // Whether the arc stays within one function or cycle.
  bool is_inner(const Arc& arc) const { return &whole_of(arc.caller) == &whole_of(arc.callee); }
};

Analysis analyse(const Tally& tally, const Filters& filters);

}  // namespace sonde::gprof
