// The heap in four parts: in all, by function, by size, and over time.

#include <fmt/core.h>

#include "query/names.h"
#include "report/cost_rows.h"
#include "report/level_steps.h"
#include "report/traced_rows.h"

namespace sonde::report {
namespace {

constexpr std::size_t kScreenfulOfFunctions = 15;

// The cells that only some parts have.
struct Particulars {
  Cell max_size;
  Cell pid;
  Cell time_ns;
};

void add_row(Listing& listing, Row row, const char* part, const std::string& name,
             const Particulars& particulars = {}) {
  append(row.cells, {part, particulars.max_size, particulars.pid, particulars.time_ns, name});
  listing.rows.push_back(std::move(row));
}

void add_functions(Listing& listing, const TracedRows& rows, const model::Profile& profile,
                   const Request& request) {
  const auto names = query::names_without_module_column(profile);
  const auto& callers = rows.costs().by_caller;
  std::optional<std::string> heading = "By function";
  for (const model::FunctionId id :
       rows.rank(callers, request.most(kScreenfulOfFunctions), listing.omitted,
                 [&](auto id) { return std::string_view(names[id]); })) {
    Row row = rows.row(callers.at(id));
    row.heading = std::exchange(heading, std::nullopt);
    add_row(listing, std::move(row), "function",
            request.is_text() ? names[id] : profile.functions[id].name);
  }
}

void add_sizes(Listing& listing, const TracedRows& rows, const model::Profile& profile) {
  std::map<std::pair<model::ResourceKind, std::uint64_t>, const query::Sums*> classes;
  for (const auto& [id, costs] : rows.costs().by_resource) {
    if (profile.resources[id].kind == model::ResourceKind::kJavaObject) continue;
    classes[{profile.resources[id].kind, profile.resources[id].size}] = &costs.sums;
  }
  std::optional<std::string> heading = "By size";
  for (const auto& [key, sums] : classes) {
    const auto [kind, size] = key;
    const bool is_mapping = kind == model::ResourceKind::kMapping;
    Row row = rows.row(*sums);
    row.heading = std::exchange(heading, std::nullopt);
    add_row(listing, std::move(row), is_mapping ? "mapping-size" : "size",
            fmt::format("{}up to {}", is_mapping ? "mmap, " : "",
                        query::format_amount(size, model::Unit::kBytes)),
            {.max_size = static_cast<std::int64_t>(size)});
  }
}

void add_java_classes(Listing& listing, const TracedRows& rows, const model::Profile& profile,
                      const Request& request) {
  std::map<model::ResourceId, query::Sums> classes;
  for (const auto& [id, costs] : rows.costs().by_resource) {
    if (profile.resources[id].kind == model::ResourceKind::kJavaObject) classes[id] = costs.sums;
  }
  std::optional<std::string> heading = "Java's heap by class, estimated from samples";
  const auto name_of = [&](model::ResourceId id) { return profile.resources[id].name; };
  for (const model::ResourceId id :
       rows.rank(classes, request.most(kScreenfulOfFunctions), listing.omitted, name_of)) {
    Row row = rows.row(classes.at(id));
    row.heading = std::exchange(heading, std::nullopt);
    add_row(listing, std::move(row), "java-class", name_of(id));
  }
}

// Text has room for the process with the highest peak.
void add_levels(Listing& listing, const TracedRows& rows, const model::Profile& profile,
                const Request& request) {
  if (profile.heap_levels.empty()) return;
  const model::HeapLevel peak = std::ranges::max(profile.heap_levels, {}, &model::HeapLevel::bytes);
  std::vector<model::HeapLevel> levels(profile.heap_levels.begin(), profile.heap_levels.end());
  if (request.is_text()) {
    std::erase_if(levels,
                  [&](const model::HeapLevel& level) { return level.process != peak.process; });
    levels = in_steps(levels);
  }
  const model::Process& highest = profile.processes[peak.process];
  std::optional<std::string> heading =
      fmt::format("Over time, all that {} (pid {}) held; most at {}", highest.name, highest.pid,
                  query::format_time(peak.time_ns));
  for (const model::HeapLevel& level : levels) {
    Row row = rows.row_of_one("peak-bytes", level.bytes, peak.bytes);
    row.heading = std::exchange(heading, std::nullopt);
    add_row(listing, std::move(row), "time",
            "from " + query::format_amount(level.time_ns, model::Unit::kNanoseconds,
                                           levels.back().time_ns),
            {.pid = std::int64_t{profile.processes[level.process].pid}, .time_ns = level.time_ns});
  }
}

}  // namespace

Listing heap_view(const Subject& subject, const Request& request) {
  const TracedRows rows(
      "heap", subject, request,
      {{"alloc-count", {"allocations", "Allocations", Kind::kCount}},
       {"alloc-temporary", {"temporary", "Temporary", Kind::kCount, 2}},
       {"alloc-bytes", {"allocated_bytes", "Allocated", Kind::kBytes}},
       {"peak-bytes", {"peak_bytes", "At peak", Kind::kBytes}},
       {"leak-count", {"leaks", "Leaks", Kind::kCount, 3}},
       {"leak-bytes", {"leaked_bytes", "Leaked", Kind::kBytes, 1}},
       {"resident-bytes",
        {"resident_bytes", title_if(subject.metric.name == "resident-bytes", "In RAM"),
         Kind::kBytes},
        true}});
  Listing listing{.columns = rows.columns()};
  append(listing.columns,
         {{"part"}, {"max_size"}, {"pid"}, {"time_ns"}, {"name", "", Kind::kName}});
  Row total = rows.row(rows.costs().total);
  total.tone = Tone::kStrong;
  add_row(listing, std::move(total), "total", "all");
  add_functions(listing, rows, subject.profile, request);
  add_java_classes(listing, rows, subject.profile, request);
  add_sizes(listing, rows, subject.profile);
  add_levels(listing, rows, subject.profile, request);
  listing.legend = {
      "A temporary block was freed before its thread allocated again. A leak was still held when "
      "its process ended."};
  return listing;
}

}  // namespace sonde::report
