// The format is in the "Callgrind Format Specification" of Valgrind's manual.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <unordered_map>

#include "base/hash_index.h"
#include "base/text.h"
#include "export/export.h"
#include "query/amount.h"
#include "query/metrics.h"
#include "query/names.h"
#include "query/stack_tree.h"

namespace sonde::exports {
namespace {

using model::FunctionId;

// A line's own cost if there is no callee; else the cost of its calls to the callee.
struct Entry {
  model::Frame site;
  FunctionId callee;

  bool operator==(const Entry&) const = default;
  auto order() const { return std::tuple(site.function, site.file, site.line, callee); }
};

struct EntryHash {
  std::size_t operator()(const Entry& entry) const {
    return mix_hash(mix_hash(entry.site.function.index(), entry.site.line), entry.callee.index());
  }
};

// Readers take a function's total to be the sum of the calls to it. So only the outermost call to
// a function on each stack carries cost, and recursion is not counted twice.
std::vector<std::pair<Entry, std::int64_t>> entries_of(const model::Profile& profile,
                                                       const query::StackTree& tree) {
  struct Step {
    model::Frame frame;
    std::uint32_t depth;
  };
  std::unordered_map<Entry, std::int64_t, EntryHash> values;
  Table<std::uint32_t, FunctionId> times_on_stack(profile.functions.size());
  std::vector<Step> path;
  for (const query::StackTree::Node& node : tree.nodes) {
    for (; !path.empty() && path.back().depth >= node.depth; path.pop_back()) {
      --times_on_stack[path.back().frame.function];
    }
    for (const model::Frame& frame : std::views::reverse(profile.frames_of(node.location))) {
      const bool is_outermost = times_on_stack[frame.function]++ == 0;
      if (!path.empty()) {
        values[{path.back().frame, frame.function}] += is_outermost ? node.cost.total : 0;
        // callgrind_annotate shows a call only on a line that has a cost of its own, even 0.
        values.try_emplace({path.back().frame});
      }
      path.push_back({frame, node.depth});
    }
    if (node.cost.self != 0) values[{path.back().frame}] += node.cost.self;
  }
  std::vector<std::pair<Entry, std::int64_t>> entries(values.begin(), values.end());
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first.order(); });
  return entries;
}

// Gives "(7) name" at first and "(7)" from then on.
class Abbreviations {
 public:
  std::string operator()(std::string_view name) {
    const auto [entry, is_new] = numbers_.try_emplace(std::string(name), numbers_.size() + 1);
    if (!is_new) return fmt::format("({})", entry->second);
    return fmt::format("({}) {}", entry->second, name.empty() ? "???" : printable(name));
  }

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
};

// An event's name is a letter and then letters and digits.
std::string event_name(const model::Metric& metric) {
  std::string name = metric.name;
  std::erase_if(name, [](unsigned char character) { return !std::isalnum(character); });
  return name.empty() || std::isdigit(name.front()) ? "event" + name : name;
}

}  // namespace

void write_callgrind(const model::Profile& profile, const model::Metric& metric, std::FILE* out) {
  const query::StackTree tree = query::stack_tree(profile, metric.name);
  fmt::print(out, "# callgrind format\nversion: 1\ncreator: sonde\n");
  if (const auto& command = profile.runs.begin()->command; !command.empty()) {
    fmt::print(out, "cmd: {}\n", printable(join(command, " ")));
  }
  fmt::print(out, "positions: line\nevent: {0} : {1} ({2})\nevents: {0}\nsummary: {3}\n",
             event_name(metric), printable(metric.name), query::unit_name(metric.unit), tree.total);

  const auto names = query::distinct_names(profile);
  Abbreviations module_names;
  Abbreviations file_names;
  Abbreviations function_names;
  const auto file = [&](model::SourceFileId id) {
    return file_names(id ? profile.files[id].path : "");
  };
  const auto print_function = [&](std::string_view prefix, FunctionId id) {
    const model::Function& function = profile.functions[id];
    fmt::print(out, "{0}ob={1}\n{0}fl={2}\n{0}fn={3}\n", prefix,
               module_names(profile.modules[function.module].path), file(function.file),
               function_names(names[id]));
  };

  model::Frame current;
  for (const auto& [entry, value] : entries_of(profile, tree)) {
    if (entry.site.function != current.function) {
      fmt::print(out, "\n");
      print_function("", entry.site.function);
      current = {entry.site.function, profile.functions[entry.site.function].file};
    }
    if (entry.site.file && entry.site.file != current.file) {
      fmt::print(out, "fi={}\n", file(entry.site.file));
      current.file = entry.site.file;
    }
    if (entry.callee) {
      print_function("c", entry.callee);
      // Samples do not count calls, but readers ignore a call that was made 0 times.
      const std::int64_t calls = query::counts_calls(metric) ? std::max<std::int64_t>(value, 1) : 1;
      fmt::print(out, "calls={} {}\n", calls, profile.functions[entry.callee].line);
    }
    fmt::print(out, "{} {}\n", entry.site.line, value);
  }
}

}  // namespace sonde::exports
