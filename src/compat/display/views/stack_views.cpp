// Heap and I/O figures for each distinct stack.

#include <algorithm>

#include "base/text.h"
#include "compat/display/views/rows.h"
#include "compat/display/views/views.h"

namespace sonde::compat::display {
namespace {

class StackCosts {
 public:
  StackCosts(Session& session, Family family) : session_(session), total_(total_row(session)) {
    require_family(session, family);
    Scope& scope = session.scope();
    std::map<model::StackId, SeriesCosts> costs;
    scope.visit([&](const Event& event, std::size_t series, std::int64_t value) {
      if (event.family != family) return;
      add_to(costs[scope.code().stack(event.source, event.sample.stack)], scope, series, value);
    });
    for (auto& [stack, cost] : costs)
      rows_.push_back({.costs = std::move(cost), .rank = stack.index()});
  }

  const Row& total() const { return total_; }
  bool has(const std::string& measure) const {
    return session_.scope().series(measure).has_value();
  }

  // Of all groups. Zero if it was not recorded.
  std::int64_t value(const Row& row, const std::string& measure) const {
    const Scope& scope = session_.scope();
    std::int64_t sum = 0;
    for (std::size_t group = 0; group < scope.groups(); ++group) {
      if (const auto series = scope.series(measure, group)) sum += row.costs[*series].total;
    }
    return sum;
  }

  // Those with a value of `needed`, if given, by falling values of `order`.
  std::vector<Row> sorted(const std::string& order, const std::string& needed = "") const {
    std::vector<Row> rows = rows_;
    std::erase_if(rows, [&](const Row& row) { return !needed.empty() && value(row, needed) == 0; });
    std::ranges::stable_sort(rows, std::greater(),
                             [&](const Row& row) { return value(row, order); });
    return rows;
  }

  void print_frames(const Row& row) const {
    const model::Profile& profile = session_.scope().profile();
    for (model::StackId at(row.rank); at; at = profile.stacks[at].caller) {
      session_.print("  {}\n", printable(instruction_name(session_, profile.stacks[at].location)));
    }
  }

 private:
  Session& session_;
  Row total_;
  std::vector<Row> rows_;  // the rank of each is its stack
};

struct BlockKind {
  std::string noun;
  std::string verb;
  std::string count;  // measures
  std::string bytes;
};
BlockKind allocated() { return {"Allocation", "Allocated", "heapalloccnt", "heapallocbytes"}; }
BlockKind leaked() { return {"Leak", "Leaked", "heapleakcnt", "heapleakbytes"}; }

void print_blocks(Session& session, const BlockKind& kind) {
  const StackCosts stacks(session, Family::kHeap);
  const std::vector<Row> rows = stacks.sorted(kind.bytes, kind.count);
  session.print("Summary Results: Distinct {}s = {}, Total Instances = {}, Total Bytes {} = {}\n\n",
                kind.noun, rows.size(), stacks.value(stacks.total(), kind.count), kind.verb,
                stacks.value(stacks.total(), kind.bytes));
  for (std::size_t index = 0; index < limited(session, rows).size(); ++index) {
    session.print("{} #{}, Instances = {}, Bytes {} = {}\n", kind.noun, index + 1,
                  stacks.value(rows[index], kind.count), kind.verb,
                  stacks.value(rows[index], kind.bytes));
    stacks.print_frames(rows[index]);
    session.print("\n");
  }
}

// <Total>, and then each stack. They go by the sort metric if it is of their family.
template <typename PrintFigures>
void print_stacks(Session& session, Family family, const std::string& usual_order,
                  PrintFigures print_figures) {
  const StackCosts stacks(session, family);
  const Measure& sort = session.metrics.metrics[session.metrics.sort].measure;
  std::vector<Row> rows = stacks.sorted(sort.family == family ? sort.name : usual_order);
  rows.insert(rows.begin(), stacks.total());
  for (const Row& row : limited(session, rows)) {
    const bool is_total = &row == &rows.front();
    session.print("{}\n", is_total ? row.name : fmt::format("\nStack {:#x}", row.rank + 1));
    print_figures(stacks, row);
    if (!is_total) stacks.print_frames(row);
  }
}

}  // namespace

void show_leaks(Session& session, const Words& /*words*/) { print_blocks(session, leaked()); }

void show_allocations(Session& session, const Words& /*words*/) {
  print_blocks(session, allocated());
}

void show_heap(Session& session, const Words& /*words*/) {
  print_stacks(session, Family::kHeap, "heapleakbytes",
               [&](const StackCosts& stacks, const Row& row) {
                 for (const BlockKind& kind : {allocated(), leaked()}) {
                   if (stacks.value(row, kind.count) == 0) continue;
                   session.print("Instances = {}  Bytes {} = {}\n", stacks.value(row, kind.count),
                                 kind.verb, stacks.value(row, kind.bytes));
                 }
               });
}

void show_io_stacks(Session& session, const Words& /*words*/) {
  const std::vector<Words> lines = {{"iowritetime", "iowritebytes", "iowritecnt"},
                                    {"ioreadtime", "ioreadbytes", "ioreadcnt"},
                                    {"ioothertime", "ioothercnt"},
                                    {"ioerrortime", "ioerrorcnt"},
                                    {"io-time", "io-calls"}};
  print_stacks(session, Family::kIo, "io-time", [&](const StackCosts& stacks, const Row& row) {
    for (const Words& names : lines) {
      Words figures;
      bool any = false;
      for (const std::string& name : names) {
        if (!stacks.has(name)) continue;
        const Measure& measure =
            session.scope().measure_of(session.scope().series(name).value_or(0));
        const std::int64_t value = stacks.value(row, name);
        any |= value != 0;
        figures.push_back(measure.is_time
                              ? fmt::format("{}={:.6f} (secs.)", measure.title, to_seconds(value))
                              : fmt::format("{}={}", measure.title, value));
      }
      if (any) session.print("{}\n", join(figures, "  "));
    }
  });
}

}  // namespace sonde::compat::display
