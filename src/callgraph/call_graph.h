#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/id.h"
#include "binary/binary.h"

namespace sonde::callgraph {

enum class NodeKind : std::uint8_t {
  kFunction,
  kImport,    // chosen at run time: in another file, or by an IFUNC resolver
  kIndirect,  // the one node that stands for whatever a pointer holds
};

// A function together with its `.cold` half. Stubs are no nodes: calls lead through them.
struct Node {
  NodeKind kind = NodeKind::kFunction;
  std::string symbol;                     // `f.part.0`, `app+0x1a2b0`, `memcpy` or `[indirect]`
  binary::AddressRange body;              // empty unless it is a function
  std::vector<std::string_view> aliases;  // see Binary::aliases_of()
};
using NodeId = Id<Node>;

enum class ArcKind : std::uint8_t { kCall, kTail, kImport, kIndirect };

struct Arc {
  NodeId caller;
  NodeId callee;
  ArcKind kind = ArcKind::kCall;
  std::vector<binary::AddressRange> sites;  // the instructions, each with its delay slot
};
using ArcId = Id<Arc>;

struct CallGraph {
  struct Code : binary::AddressRange {
    NodeId function;
  };

  Table<Node> nodes;                  // functions first, by address
  Table<Arc> arcs;                    // sorted by caller, callee and kind
  std::vector<std::string> warnings;  // about code that could not be read
  std::vector<Code> code;             // bodies and cold halves, by address

  // None outside all functions, as in a stub.
  NodeId function_at(std::uint64_t address) const;
};

// Finds the calls in the machine code. Throws an Error if the ISA is not supported.
CallGraph find_calls(const binary::Binary& binary);

}  // namespace sonde::callgraph
