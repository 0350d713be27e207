#include <fmt/core.h>

#include "query/amount.h"
#include "query/call_tree.h"
#include "report/cost_rows.h"

namespace sonde::report {
namespace {

using query::CallNode;
using query::kNoParent;

constexpr double kTextMinPercent = 0.5;

// Draws the lines of a tree whose nodes arrive in depth-first order. Only a fork indents, since a
// hundred frames must fit in a terminal.
class Branches {
 public:
  explicit Branches(bool unicode) : unicode_(unicode) {}

  std::string next(std::uint32_t depth, bool has_siblings, bool is_last) {
    constexpr std::size_t kMostForks = 40;
    while (!forks_.empty() && forks_.back().depth >= depth) forks_.pop_back();
    std::string lines;
    for (const Fork& fork : std::span(forks_).last(std::min(forks_.size(), kMostForks))) {
      lines += fork.is_last ? "   " : (unicode_ ? "│  " : "|  ");
    }
    if (!has_siblings) return lines;
    forks_.push_back({depth, is_last});
    if (unicode_) return lines + (is_last ? "└─ " : "├─ ");
    return lines + (is_last ? "`- " : "|- ");
  }

 private:
  struct Fork {
    std::uint32_t depth;
    bool is_last;
  };
  bool unicode_;
  std::vector<Fork> forks_;
};

// The children that are shown.
struct Family {
  std::uint32_t children = 0;
  std::uint32_t last_child = 0;
};

// The nodes that are shown, and how they are related.
struct Pruned {
  std::vector<std::uint32_t> shown;  // in depth-first order
  std::vector<Family> families;      // for each node, and last that of the roots

  Family& family_of(const CallNode& node) {
    return node.parent == kNoParent ? families.back() : families[node.parent];
  }
};

Pruned prune(const std::vector<CallNode>& nodes, std::int64_t whole, double min_percent,
             bool keep_roots) {
  Pruned pruned{.families = std::vector<Family>(nodes.size() + 1)};
  std::vector<bool> is_shown(nodes.size());
  for (std::uint32_t index = 0; index < nodes.size(); ++index) {
    const CallNode& node = nodes[index];
    const bool large = std::abs(query::percent(node.cost.total, whole)) >= min_percent;
    is_shown[index] =
        node.parent == kNoParent ? large || keep_roots : large && is_shown[node.parent];
    if (!is_shown[index]) continue;
    pruned.shown.push_back(index);
    Family& family = pruned.family_of(node);
    family = {family.children + 1, index};
  }
  return pruned;
}

}  // namespace

Listing tree_view(const Subject& subject, const Request& request) {
  const model::Profile& profile = subject.profile;
  const query::StackTree stacks = query::stack_tree(profile, subject.metric.name);
  std::optional<query::FunctionSet> roots;
  if (!request.function.empty()) roots = query::find_functions(profile, request.function);
  const std::vector<CallNode> nodes =
      query::call_tree(profile, stacks, {.roots = roots ? &*roots : nullptr});
  const double min_percent = request.min_percent.value_or(request.is_text() ? kTextMinPercent : 0);
  Pruned pruned = prune(nodes, stacks.total, min_percent, roots.has_value());
  const std::vector<std::uint32_t>& shown = pruned.shown;

  const FunctionColumns names(profile, request);
  Listing listing{.columns = {{"id", {}, Kind::kId},
                              {"parent", {}, Kind::kId},
                              {"depth", {}, Kind::kId},
                              {"total", "Total", Kind::kAmount, 1},
                              {"total_percent", "Total%", Kind::kPercent},
                              {"self", "Self", Kind::kAmount, 2},
                              {"self_percent", "Self%", Kind::kPercent}}};
  names.add_to(listing);
  Branches branches(request.style.unicode);
  std::size_t at = 0;
  for (; at < shown.size() && listing.rows.size() < request.most(0); ++at) {
    const std::uint32_t index = shown[at];
    const CallNode& node = nodes[index];
    query::Cost cost = node.cost;
    std::size_t levels = 1;
    // In text, a function that only calls itself takes one line.
    for (; request.is_text() && pruned.families[shown[at]].children == 1 &&
           nodes[shown[at + 1]].function == node.function;
         ++levels) {
      cost.self += nodes[shown[++at]].cost.self;
    }
    Row row{
        .cells = {std::int64_t{index}, cell_if(node.parent != kNoParent, std::int64_t{node.parent}),
                  std::int64_t{node.depth}, cost.total, query::percent(cost.total, stacks.total),
                  cost.self, query::percent(cost.self, stacks.total)},
        .suffix = levels > 1 ? fmt::format(" ({} deep)", levels) : ""};
    const Family& family = pruned.family_of(node);
    row.prefix = branches.next(node.depth, family.children > 1, family.last_child == index);
    names.fill(row, node.function, node.inlined);
    listing.rows.push_back(std::move(row));
  }
  listing.omitted = shown.size() - at;
  listing.legend = {"A function without a branch mark is called by the one above it."};
  if (shown.size() < nodes.size()) {
    listing.legend.push_back(
        fmt::format("Calls under {}% are left out; --min-percent 0 shows them.", min_percent));
  }
  return listing;
}

}  // namespace sonde::report
