#include "callgraph/graph_builder.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_map>

namespace sonde::callgraph {
namespace {

using binary::Function;

class GraphBuilder {
 public:
  explicit GraphBuilder(const binary::Binary& binary) : binary_(binary) {}

  void add_function(const Routine& routine) {
    const std::string symbol = routine.function
                                   ? binary_.label(*routine.function)
                                   : binary::address_label(binary_.path(), routine.entry());
    const NodeId node = graph_.nodes.add({NodeKind::kFunction, symbol, routine.parts.front()});
    if (routine.function) graph_.nodes[node].aliases = binary_.aliases_of(*routine.function);
    for (const binary::AddressRange& part : routine.parts) graph_.code.push_back({part, node});
    is_named_.push_back(routine.function && !routine.function->symbol.empty());
  }

  void end_functions() { binary::sort_by_address(graph_.code); }

  void add_arcs(NodeId caller, const std::vector<Site>& sites) {
    std::vector<std::tuple<NodeId, ArcKind, std::uint64_t, std::uint64_t>> calls;
    for (const Site& site : sites) {
      const NodeId callee = callee_of(site);
      if (!callee) continue;
      calls.emplace_back(callee, kind_of(callee, site), site.instruction.address,
                         site.instruction.size);
    }
    std::ranges::sort(calls);
    calls.erase(std::ranges::unique(calls).begin(), calls.end());
    Arc* arc = nullptr;
    for (const auto& [callee, kind, address, size] : calls) {
      if (!arc || arc->callee != callee || arc->kind != kind) {
        arc = &graph_.arcs[graph_.arcs.add({caller, callee, kind})];
      }
      arc->sites.push_back({address, size});
    }
  }

  CallGraph finish() { return std::move(graph_); }

 private:
  ArcKind kind_of(NodeId callee, const Site& site) const {
    if (graph_.nodes[callee].kind == NodeKind::kImport) return ArcKind::kImport;
    if (graph_.nodes[callee].kind == NodeKind::kIndirect) return ArcKind::kIndirect;
    return site.is_jump ? ArcKind::kTail : ArcKind::kCall;
  }

  NodeId import_node(std::string_view symbol) {
    NodeId& node = imports_[symbol];
    if (!node) node = graph_.nodes.add({NodeKind::kImport, std::string(symbol)});
    return node;
  }

  NodeId indirect_node() {
    if (!indirect_) indirect_ = graph_.nodes.add({NodeKind::kIndirect, "[indirect]"});
    return indirect_;
  }

  // None if the site is no call after all.
  NodeId callee_of(const Site& site) {
    if (site.destination.kind == Value::Kind::kUnknown) return indirect_node();
    std::uint64_t address = site.destination.number;
    if (site.destination.kind == Value::Kind::kImport) return through_slot(address);
    if (address == 0) return {};  // a weak function that was not linked in
    // The low bit selects MIPS's compressed instruction set.
    if (binary_.target().is_mips()) address &= ~std::uint64_t{1};

    const NodeId node = graph_.function_at(address);
    if (!node) return through_stub(address, site);
    if (graph_.nodes[node].body.address == address) return node;
    if (!site.is_direct) return indirect_node();
    // Without symbols, that is how a cold half returns to its function.
    return site.is_jump && !is_named_[node.index()] ? NodeId() : node;
  }

  NodeId through_slot(std::uint64_t address) {
    const auto slot = binary_.slot_at(address);
    if (slot && !slot->import.empty()) return import_node(slot->import);
    const NodeId node = slot ? graph_.function_at(slot->address) : NodeId();
    return node ? node : indirect_node();
  }

  NodeId through_stub(std::uint64_t address, const Site& site) {
    const Function* stub = binary_.function_at(address);
    if (!stub) return site.is_direct ? NodeId() : indirect_node();
    if (stub->slot != 0) return through_slot(stub->slot);
    if (const auto symbol = veneer_target(stub->symbol)) {
      const Function* target = binary_.function_named(*symbol);
      const NodeId node = target ? graph_.function_at(target->address) : NodeId();
      return node ? node : import_node(*symbol);
    }
    const std::size_t suffix = stub->symbol.find('@');
    return suffix == std::string_view::npos ? indirect_node()
                                            : import_node(stub->symbol.substr(0, suffix));
  }

  const binary::Binary& binary_;
  CallGraph graph_;
  std::vector<bool> is_named_;  // for each function
  std::unordered_map<std::string_view, NodeId> imports_;
  NodeId indirect_;
};

}  // namespace

CallGraph build_graph(const binary::Binary& binary, const std::vector<Routine>& routines,
                      const std::vector<std::vector<Site>>& sites) {
  std::vector<std::size_t> order(routines.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return routines[index].entry(); });
  GraphBuilder builder(binary);
  for (const std::size_t index : order) builder.add_function(routines[index]);
  builder.end_functions();
  for (std::size_t node = 0; node < order.size(); ++node)
    builder.add_arcs(NodeId(node), sites[order[node]]);
  return builder.finish();
}

}  // namespace sonde::callgraph
