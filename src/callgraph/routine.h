#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "binary/binary.h"
#include "binary/disassembler.h"

namespace sonde::callgraph {

// The code of one function.
struct Routine {
  const binary::Function* function = nullptr;  // null if its bounds are only inferred
  std::vector<binary::AddressRange> parts;     // its body, then its cold halves

  std::uint64_t entry() const { return parts.front().address; }
  bool contains(std::uint64_t address) const;
};

// Every function of the binary but the stubs.
std::vector<Routine> list_routines(const binary::Binary& binary);

// Whether the linker made it to reach a function that is far away or needs a register set up. If
// so, gives that function's symbol.
std::optional<std::string_view> veneer_target(std::string_view symbol);

// Code that neither a symbol nor an unwind entry covers, as in a stripped MIPS program.
std::vector<binary::AddressRange> find_gaps(const binary::Binary& binary);

// Cuts a gap into functions, at the addresses that are known to be called (sorted) and wherever
// nothing before can lead on.
std::vector<Routine> split_gap(const binary::Binary& binary, binary::Disassembler& disassembler,
                               const binary::AddressRange& gap,
                               const std::vector<std::uint64_t>& called);

}  // namespace sonde::callgraph
