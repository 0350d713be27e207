#pragma once

// Time and calls by symbol: all that the analysis and the listings know of a profile, wherever it
// came from.

#include <cstdint>
#include <string>
#include <vector>

#include "base/id.h"
#include "gmon/data.h"

namespace sonde::gprof {

struct BlockCount {
  std::uint64_t address = 0;
  std::uint64_t count = 0;
};

// A function or, in a tally by line, a run of instructions from one source line.
struct Symbol {
  std::string name;  // as the linker knows it
  std::uint64_t address = 0;
  std::string file;  // empty if unknown
  std::uint32_t line = 0;
  bool is_local = false;
  bool is_entry = true;       // false for the lines of a function after its first
  bool is_generated = false;  // a stub or unnamed code, which is listed only if it took time
  double samples = 0;
  std::vector<BlockCount> blocks;
};
using SymbolId = Id<Symbol>;

struct Call {
  SymbolId caller;
  SymbolId callee;
  std::uint64_t count = 0;  // 0 for a call that is in the code but was never made
};

struct Tally {
  Table<Symbol> symbols;    // by address
  std::vector<Call> calls;  // a pair may occur more than once
  gmon::Clock clock;
  double samples = 0;  // with those outside every symbol
  std::uint64_t bytes_per_bin = 0;
  bool by_line = false;
};

}  // namespace sonde::gprof
