#include "import/inferred_stacks.h"

#include <algorithm>
#include <ranges>

namespace sonde::import {
namespace {

// Beyond one path for each call site, a profile gets about this many, and a function this many.
constexpr double kPathsInAll = 200'000;
constexpr double kPathsPerFunction = 1000;

struct Node {
  std::vector<CountedCall> callers;
  std::vector<CountedFunctionId> callees;
  double calls = 0;
  double total_samples = 0;
};
using Graph = Table<Node, CountedFunctionId>;

// In the order in which a depth-first search from the roots leaves them.
std::vector<CountedFunctionId> callees_first(const Graph& graph) {
  std::vector<CountedFunctionId> roots;
  for (const CountedFunctionId id : graph.ids()) roots.push_back(id);
  std::ranges::stable_partition(roots, [&](auto id) { return graph[id].callers.empty(); });

  std::vector<CountedFunctionId> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<CountedFunctionId, std::size_t>> path;
  const auto enter = [&](CountedFunctionId id) {
    if (!seen[id.index()]) path.emplace_back(id, 0);
    seen[id.index()] = true;
  };
  for (const CountedFunctionId root : roots) {
    for (enter(root); !path.empty();) {
      auto& [id, next_callee] = path.back();
      if (next_callee < graph[id].callees.size()) {
        enter(graph[id].callees[next_callee++]);
      } else {
        order.push_back(id);
        path.pop_back();
      }
    }
  }
  return order;
}

// Drops the calls that close a circle, and adds each function's samples to its callers.
void propagate(const Table<CountedFunction>& functions, const std::vector<CountedFunctionId>& order,
               Graph& graph) {
  std::vector<bool> done(graph.size());
  for (const CountedFunctionId id : order) {
    Node& node = graph[id];
    done[id.index()] = true;
    std::erase_if(node.callers, [&](const CountedCall& call) { return done[call.caller.index()]; });
    node.total_samples += functions[id].samples;
    for (const CountedCall& call : node.callers) node.calls += call.count;
    for (const CountedCall& call : node.callers) {
      graph[call.caller].total_samples += node.total_samples * call.count / node.calls;
    }
  }
}

// Paths below `least_share` are gathered until they reach it, under the heaviest of them.
std::vector<CallPath> pooled(const std::vector<CallPath>& paths, double least_share) {
  std::vector<CallPath> result;
  CallPath heaviest;
  double pool = 0;
  for (const CallPath& path : paths) {
    if (path.share >= least_share) {
      result.push_back(path);
      continue;
    }
    if (pool == 0 || path.share > heaviest.share) heaviest = path;
    pool += path.share;
    if (pool >= least_share) result.push_back({heaviest.callers, std::exchange(pool, 0)});
  }
  if (pool > 0) result.push_back({heaviest.callers, pool});
  return result;
}

}  // namespace

Table<std::vector<CallPath>, CountedFunctionId> infer_call_paths(
    const Table<CountedFunction>& functions, std::vector<CountedCall> calls,
    model::Builder& builder) {
  // The search follows frequent calls first, so that rare ones are those that close circles.
  std::ranges::stable_sort(calls, std::greater(), &CountedCall::count);
  Graph graph(functions.size());
  for (const CountedCall& call : calls) {
    graph[call.callee].callers.push_back(call);
    graph[call.caller].callees.push_back(call.callee);
  }
  const std::vector<CountedFunctionId> order = callees_first(graph);
  propagate(functions, order, graph);

  double least_samples = 0;
  for (const Node& node : graph) least_samples += node.total_samples / kPathsInAll;

  Table<std::vector<CallPath>, CountedFunctionId> paths(functions.size());
  for (const CountedFunctionId id : order | std::views::reverse) {
    const Node& node = graph[id];
    if (node.total_samples == 0) continue;
    if (node.callers.empty()) paths[id].push_back({.share = 1});
    const double least_share = std::max(least_samples / node.total_samples, 1 / kPathsPerFunction);
    for (const CountedCall& call : node.callers) {
      const double part = call.count / node.calls;
      for (const CallPath& path : pooled(paths[call.caller], least_share / part)) {
        paths[id].push_back({builder.stack(path.callers, call.site), path.share * part});
      }
    }
  }
  return paths;
}

}  // namespace sonde::import
