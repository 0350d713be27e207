#include "query/hot_spots.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/hash_index.h"
#include "query/own_code.h"

namespace sonde::query {
namespace {

using model::FunctionId;

// The call paths through own functions alone. A function that calls itself is one step.
class OwnPaths {
 public:
  struct Node {
    Id<Node> caller;
    FunctionId function;
    std::int64_t value = 0;
  };
  static constexpr Id<Node> kRoot{0};

  Id<Node> callee(Id<Node> caller, FunctionId function) {
    if (nodes_[caller].function == function) return caller;
    return index_.find_or_add(
        mix_hash(caller.index(), function.index()),
        [&](Id<Node> id) { return nodes_[id].caller == caller && nodes_[id].function == function; },
        [&] { return nodes_.add({caller, function}); });
  }
  void add(Id<Node> node, std::int64_t value) { nodes_[node].value += value; }

  void find_heaviest(HotSpots& spots) const {
    const auto heaviest =
        std::ranges::max_element(nodes_.begin() + 1, nodes_.end(), {}, &Node::value);
    if (heaviest == nodes_.end()) return;
    spots.path_value = heaviest->value;
    for (const Node* node = &*heaviest; node->function; node = &nodes_[node->caller]) {
      spots.path.push_back(node->function);
    }
    std::ranges::reverse(spots.path);
    constexpr std::ptrdiff_t kKeptAtEachEnd = 12;
    if (std::ssize(spots.path) <= 2 * kKeptAtEachEnd) return;
    spots.path.erase(spots.path.begin() + kKeptAtEachEnd, spots.path.end() - kKeptAtEachEnd);
    spots.path.insert(spots.path.begin() + kKeptAtEachEnd, FunctionId());
  }

 private:
  Table<Node> nodes_{1};
  HashIndex<Id<Node>> index_;
};

// How a stack looks from the user's code.
struct OwnEnd {
  model::Frame frame;       // the innermost of the user's
  FunctionId library_call;  // what that calls, if the stack goes on
  Id<OwnPaths::Node> path = OwnPaths::kRoot;
};

struct HotSums {
  std::int64_t value = 0;
  std::map<FunctionId, std::int64_t> by_call;
  std::map<std::pair<model::SourceFileId, std::uint32_t>, std::int64_t> by_line;
};

// The function that a Python decorator makes says less than the one that it stands for.
bool wraps(const model::Profile& profile, FunctionId caller, FunctionId callee) {
  return profile.functions[callee].language == model::Language::kPython &&
         profile.functions[caller].name.find(".<locals>.") != std::string::npos;
}

template <typename Item>
void keep_largest(std::vector<Item>& items, std::size_t most) {
  std::ranges::stable_sort(items, std::greater(), &Item::value);
  items.resize(std::min(items.size(), most));
}

void add_details(HotFunction& hot, const HotSums& sums, const model::Profile& profile,
                 std::size_t most) {
  std::map<std::string, std::int64_t> by_name;
  for (const auto& [id, value] : sums.by_call) {
    const model::Function& callee = profile.functions[id];
    const std::string name = hot.function ? without_template_arguments(callee.name)
                                          : profile.modules[callee.module].name();
    if (!name.empty()) by_name[name.substr(0, name.rfind("@plt"))] += value;
  }
  for (const auto& [name, value] : by_name) hot.calls.push_back({name, value});
  std::int64_t with_lines = 0;
  for (const auto& [place, value] : sums.by_line) {
    with_lines += value;
    hot.lines.push_back({{hot.function, place.first, place.second}, value});
  }
  keep_largest(hot.calls, most);
  // The hottest of a small part would mislead.
  if (2 * with_lines < hot.value) hot.lines.clear();
  keep_largest(hot.lines, most);
}

}  // namespace

std::int64_t value_within(const model::Profile& profile, const StackTree& tree,
                          const FunctionSet& functions) {
  std::int64_t value = 0;
  constexpr std::uint32_t kOutside = UINT32_MAX;
  std::uint32_t entered_at = kOutside;
  for (const StackTree::Node& node : tree.nodes) {
    if (entered_at >= node.depth) entered_at = kOutside;
    const auto is_wanted = [&](const model::Frame& frame) {
      return functions.holds(frame.function);
    };
    if (entered_at == kOutside &&
        std::ranges::any_of(profile.frames_of(node.location), is_wanted)) {
      entered_at = node.depth;
    }
    if (entered_at != kOutside && !profile.is_marker(node.location, model::Marker::kTracing))
      value += node.cost.self;
  }
  return value;
}

HotSpots find_hot_spots(const model::Profile& profile, const StackTree& tree,
                        const FunctionSet& own, std::size_t most) {
  const FunctionSet markers = markers_to_keep(profile);
  OwnPaths paths;
  std::map<FunctionId, HotSums> sums_by_function;
  std::vector<OwnEnd> ends;  // at each depth of the current stack
  for (const StackTree::Node& node : tree.nodes) {
    ends.resize(node.depth);
    OwnEnd end = ends.empty() ? OwnEnd() : ends.back();
    const std::span<const model::Frame> frames = profile.frames_of(node.location);
    for (const model::Frame& frame : std::views::reverse(frames)) {
      if (own.holds(frame.function)) {
        end = {.frame = frame, .path = paths.callee(end.path, frame.function)};
      } else if (markers.holds(frame.function)) {
        end = {.frame = frame, .path = end.path};
      } else if (!end.library_call || wraps(profile, end.library_call, frame.function)) {
        end.library_call = frame.function;
      }
    }
    ends.push_back(end);
    if (node.cost.self == 0) continue;

    paths.add(end.path, node.cost.self);
    HotSums& sums = sums_by_function[end.frame.function];
    sums.value += node.cost.self;
    const FunctionId call = end.frame.function ? end.library_call : frames.front().function;
    if (call) sums.by_call[call] += node.cost.self;
    if (end.frame.file && end.frame.line != 0)
      sums.by_line[{end.frame.file, end.frame.line}] += node.cost.self;
  }

  HotSpots spots;
  for (const auto& [function, sums] : sums_by_function)
    spots.functions.push_back({function, sums.value});
  keep_largest(spots.functions, most);
  for (HotFunction& hot : spots.functions)
    add_details(hot, sums_by_function[hot.function], profile, most);
  paths.find_heaviest(spots);
  return spots;
}

}  // namespace sonde::query
