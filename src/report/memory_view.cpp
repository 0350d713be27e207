// What each process had in RAM at most, what that was, and how it came to be.

#include <fmt/format.h>

#include <map>

#include "query/amount.h"
#include "query/names.h"
#include "query/resources.h"
#include "report/level_steps.h"
#include "report/view.h"

namespace sonde::report {
namespace {

constexpr std::size_t kScreenfulOfProcesses = 5;
constexpr std::size_t kScreenfulOfAllocators = 10;

struct PartOfMemory {
  const char* key;
  const char* text;
  std::int64_t model::MemoryPeak::* bytes;
};

constexpr std::array<PartOfMemory, 7> kPartsOfMemory = {{
    {"blocks", "Live blocks", &model::MemoryPeak::blocks},
    {"allocator", "Kept by the allocator: freed blocks, and its overhead",
     &model::MemoryPeak::kept_by_allocator},
    {"mappings", "The program's own mappings", &model::MemoryPeak::mappings},
    {"stacks", "Stacks", &model::MemoryPeak::stacks},
    {"files", "Code, static data and mapped files", &model::MemoryPeak::files},
    {"shared", "Shared memory", &model::MemoryPeak::shared},
    {"sonde", "sonde's own", &model::MemoryPeak::collector},
}};

class MemoryListing {
 public:
  MemoryListing(const Subject& subject, const Request& request)
      : profile_(subject.profile),
        request_(request),
        listing_{.columns = {{"bytes", "In RAM", Kind::kBytes},
                             {"percent", "Share", Kind::kPercent},
                             {"", "", Kind::kBar, 1},
                             {"part"},
                             {"pid"},
                             {"time_ns"},
                             {"name"},
                             {"", "", Kind::kName}}} {}

  void add_process(model::ProcessId id, bool with_parts) {
    const model::Process& process = profile_.processes[id];
    const model::MemoryPeak& peak = process.memory;
    whole_ = peak.resident_bytes;
    pid_ = std::int64_t{process.pid};
    Row& total = add(peak.resident_bytes, "peak", process.name,
                     fmt::format("{} (pid {}) at its highest, near {}", process.name, process.pid,
                                 query::format_time(peak.time_ns)),
                     peak.time_ns);
    total.tone = Tone::kStrong;
    if (peak.explained_bytes() == 0 || !with_parts) return;
    for (const PartOfMemory& part : kPartsOfMemory)
      add(peak.*part.bytes, "part", part.key, part.text).prefix = "  ";
    add(peak.resident_bytes - peak.explained_bytes(), "part", "unexplained", "Unexplained").prefix =
        "  ";
  }

  void add_functions() {
    const query::ResourceCosts costs = query::resource_costs(profile_, {"resident-bytes"});
    std::vector<std::pair<std::int64_t, model::FunctionId>> functions;
    functions.reserve(costs.by_caller.size());
    for (const auto& [id, sums] : costs.by_caller) functions.emplace_back(sums.front(), id);
    std::ranges::sort(functions, std::greater());
    keep_first(functions, request_.most(kScreenfulOfAllocators));
    whole_ = costs.total.front();
    pid_ = {};
    const auto names = query::names_without_module_column(profile_);
    std::optional<std::string> heading = "Live blocks and mappings, by who allocated them";
    for (const auto& [bytes, id] : functions)
      add(bytes, "function", profile_.functions[id].name, names[id]).heading =
          std::exchange(heading, std::nullopt);
  }

  void add_levels(model::ProcessId id, std::vector<model::HeapLevel> levels) {
    if (levels.empty()) return;
    const model::Process& process = profile_.processes[id];
    if (request_.is_text()) levels = in_steps(levels);
    whole_ = process.memory.resident_bytes;
    pid_ = std::int64_t{process.pid};
    std::optional<std::string> heading =
        fmt::format("Over time, {} (pid {})", process.name, process.pid);
    for (const model::HeapLevel& level : levels) {
      const std::string time =
          query::format_amount(level.time_ns, model::Unit::kNanoseconds, levels.back().time_ns);
      add(level.bytes, "time", process.name, "from " + time, level.time_ns).heading =
          std::exchange(heading, std::nullopt);
    }
  }

  template <typename Entry>
  void keep_first(std::vector<Entry>& entries, std::size_t most) {
    listing_.omitted += entries.size() - std::min(entries.size(), most);
    entries.resize(std::min(entries.size(), most));
  }

  Listing take() && { return std::move(listing_); }

 private:
  Row& add(std::int64_t bytes, const char* part, const std::string& name, const std::string& text,
           Cell time_ns = {}) {
    const double share = query::percent(bytes, whole_);
    return listing_.rows.emplace_back(
        Row{.cells = {bytes, share, share, part, pid_, std::move(time_ns), name, text}});
  }

  const model::Profile& profile_;
  const Request& request_;
  Listing listing_;
  // Of the rows that are being added.
  std::int64_t whole_ = 0;
  Cell pid_;
};

}  // namespace

Listing memory_view(const Subject& subject, const Request& request) {
  const model::Profile& profile = subject.profile;
  std::map<model::ProcessId, std::vector<model::HeapLevel>> levels;
  for (const model::HeapLevel& level : profile.resident_levels)
    levels[level.process].push_back(level);
  std::vector<model::ProcessId> processes;
  for (const model::ProcessId id : profile.processes.ids()) {
    if (profile.processes[id].memory.resident_bytes > 0 &&
        (subject.filter.empty() || levels.contains(id)))
      processes.push_back(id);
  }
  std::ranges::stable_sort(processes, std::greater(), [&](model::ProcessId id) {
    return profile.processes[id].memory.resident_bytes;
  });

  // Text has room for the details of the largest.
  MemoryListing rows(subject, request);
  rows.keep_first(processes, request.most(kScreenfulOfProcesses));
  const auto has_details = [&](model::ProcessId id) {
    return !request.is_text() || id == processes.front();
  };
  for (const model::ProcessId id : processes) rows.add_process(id, has_details(id));
  rows.add_functions();
  for (const model::ProcessId id : processes) {
    if (has_details(id)) rows.add_levels(id, std::move(levels[id]));
  }

  Listing listing = std::move(rows).take();
  if (processes.empty()) {
    listing.notices.emplace_back(
        "The profile has no resident sizes. Either its processes were too brief to be seen, or "
        "another tool or an older sonde made it.");
  } else if (profile.tables_of("resident-bytes").empty()) {
    listing.legend.emplace_back("Record with --heap to see what fills it.");
  }
  return listing;
}

}  // namespace sonde::report
