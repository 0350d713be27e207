#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "export/export.h"
#include "query/call_tree.h"

namespace sonde::exports {

void write_folded(const model::Profile& profile, const model::Metric& metric, std::FILE* out) {
  Table<std::string, model::FunctionId> names;
  for (const model::Function& function : profile.functions) {
    std::string name = printable(function.name);
    // Rust's array types and Java's class names hold the separator.
    std::ranges::replace(name, ';', ':');
    names.add(std::move(name));
  }

  std::string path;
  std::vector<std::size_t> length_at_depth;
  const query::StackTree stacks = query::stack_tree(profile, metric.name);
  for (const query::CallNode& node : query::call_tree(profile, stacks, {.by_name = true})) {
    length_at_depth.resize(node.depth);
    path.resize(node.depth == 0 ? 0 : length_at_depth.back());
    path.append(node.depth == 0 ? "" : ";").append(names[node.function]);
    length_at_depth.push_back(path.size());
    if (node.cost.self != 0) fmt::print(out, "{} {}\n", path, node.cost.self);
  }
}

}  // namespace sonde::exports
