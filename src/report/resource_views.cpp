// The views of locks and of I/O: each lock or file, and below it the functions that used it.

#include <fmt/format.h>

#include "query/amount.h"
#include "query/names.h"
#include "report/cost_rows.h"
#include "report/single_calls.h"
#include "report/traced_rows.h"

namespace sonde::report {
namespace {

constexpr std::size_t kScreenfulOfResources = 15;
constexpr std::size_t kCallersOnScreen = 3;
constexpr std::size_t kSlowestOnScreen = 3;
constexpr std::size_t kSumsOnScreen = 3;
constexpr std::int64_t kLeastConnections = 10;

template <typename Key>
const query::Latencies* find_latencies(const std::map<Key, query::Latencies>& all, const Key& key) {
  const auto found = all.find(key);
  return found == all.end() ? nullptr : &found->second;
}

class ResourceListing {
 public:
  struct Names {
    std::string key;
    std::string title;
    std::string count_metric;
  };

  ResourceListing(const TracedRows& rows, const Subject& subject, const Request& request,
                  const Names& names)
      : rows_(rows),
        profile_(subject.profile),
        request_(request),
        count_metric_(names.count_metric),
        names_(query::names_without_module_column(profile_)),
        listing_{.columns = rows.columns()} {
    append(listing_.columns, {{"kind", "Kind", Kind::kText, 3, true}, {names.key}, {"function"}});
    if (has_latencies()) {
      std::ranges::copy(latency_columns(), std::back_inserter(listing_.columns));
      listing_.columns.push_back({"slowest_call"});
    }
    listing_.columns.push_back({"", names.title, Kind::kPath});
  }

  // Lists the resources for which `is_wanted(kind, sums)`.
  template <typename IsWanted>
  void add(std::optional<std::string> heading, IsWanted is_wanted) {
    auto resources = rows_.costs().by_resource;
    std::erase_if(resources, [&](const auto& entry) {
      return !is_wanted(profile_.resources[entry.first].kind, entry.second.sums);
    });
    const auto name_of = [&](model::ResourceId id) {
      return std::string_view(profile_.resources[id].name);
    };
    for (const model::ResourceId id :
         rows_.rank(resources, request_.most(kScreenfulOfResources), listing_.omitted, name_of)) {
      const model::Resource& resource = profile_.resources[id];
      Row row = rows_.row(resources[id].sums);
      append(row.cells, {std::string(query::kind_name(resource.kind)), resource.name, Cell()});
      row.tone = Tone::kStrong;
      row.heading = std::exchange(heading, std::nullopt);
      add_row(std::move(row), find_latencies(latencies_.by_resource, id), resource.name);
      add_callers(id, resources[id].by_caller);
      if (request_.is_text()) add_kinds_of_call(id);
    }
  }

  // In text, sentences on the slowest calls on the resources for which `is_wanted(kind, sums)`.
  template <typename IsWanted>
  void add_slowest(IsWanted is_wanted) {
    std::size_t shown = 0;
    for (const model::Sample& call : latencies_.slowest) {
      if (!call.resource) continue;
      const model::Resource& resource = profile_.resources[call.resource];
      if (!is_wanted(resource.kind, rows_.costs().by_resource.at(call.resource).sums)) continue;
      const model::CallClass& kind = profile_.call_classes[call.call];
      listing_.legend.push_back(fmt::format(
          "Slowest: {} in {} on {}, from {} on, in {}.", query::format_time(kind.duration_ns),
          kind.name, resource.name,
          query::format_time(std::max<std::int64_t>(call.time_ns - kind.duration_ns, 0)),
          describe_callers(profile_, call.stack)));
      if (++shown == kSlowestOnScreen) break;
    }
    if (shown > 0) listing_.legend.emplace_back("--view slowest lists more of them.");
  }

  Listing take() && { return std::move(listing_); }

 private:
  bool has_latencies() const { return !profile_.call_classes.empty(); }

  void add_row(Row row, const query::Latencies* latencies, const std::string& text) {
    if (has_latencies()) {
      std::ranges::copy(latency_cells(latencies), std::back_inserter(row.cells));
      row.cells.push_back(latencies ? Cell(latencies->slowest_call()) : Cell());
    }
    row.cells.emplace_back(text);
    listing_.rows.push_back(std::move(row));
  }

  // Those that waited the longest, and then those that held it for the longest.
  std::vector<model::FunctionId> rank_callers(
      const std::map<model::FunctionId, query::Sums>& callers) {
    const bool lists_all = request_.limit && !request_.is_text();
    const std::size_t most = lists_all ? SIZE_MAX : request_.most(kCallersOnScreen);
    std::vector<model::FunctionId> ranked = rows_.rank(
        callers, most, listing_.omitted, [&](auto id) { return std::string_view(names_[id]); });
    std::vector<std::pair<std::int64_t, model::FunctionId>> holders;
    for (const auto& [id, sums] : callers) {
      if (const std::int64_t blame = rows_.value_in(sums, "lock-blame"))
        holders.emplace_back(blame, id);
    }
    std::ranges::sort(holders, std::greater());
    holders.resize(std::min(holders.size(), most));
    std::erase_if(ranked, [&](model::FunctionId id) {
      return rows_.value_in(callers.at(id), "lock-blame") > 0 &&
             rows_.value_in(callers.at(id), "lock-wait") == 0;
    });
    for (const auto& [blame, id] : holders) {
      if (std::ranges::count(ranked, id) == 0) ranked.push_back(id);
    }
    return ranked;
  }

  void add_callers(model::ResourceId resource_id,
                   const std::map<model::FunctionId, query::Sums>& callers) {
    const model::Resource& resource = profile_.resources[resource_id];
    for (const model::FunctionId id : rank_callers(callers)) {
      Row row = rows_.row(callers.at(id));
      append(row.cells, {cell_if(!request_.is_text(), std::string(query::kind_name(resource.kind))),
                         resource.name, profile_.functions[id].name});
      row.prefix = "  ";
      add_row(std::move(row), find_latencies(latencies_.by_caller, std::pair(resource_id, id)),
              names_[id]);
    }
  }

  void add_kinds_of_call(model::ResourceId resource) {
    if (count_metric_ != "io-calls") return;
    for (auto entry = latencies_.by_call.lower_bound({resource, ""});
         entry != latencies_.by_call.end() && entry->first.first == resource; ++entry) {
      Row row = rows_.row_of_one(count_metric_, entry->second.count(), 0);
      append(row.cells, {Cell(), Cell(), Cell()});
      row.prefix = "  ";
      row.tone = Tone::kFaint;
      add_row(std::move(row), &entry->second, "calls of " + entry->first.second);
    }
  }

  const TracedRows& rows_;
  const model::Profile& profile_;
  const Request& request_;
  const std::string count_metric_;
  const query::CallLatencies latencies_ = query::call_latencies(profile_, count_metric_);
  const Table<std::string, model::FunctionId> names_;
  Listing listing_;
};

std::vector<std::string> describe_deadlocks(const model::Profile& profile) {
  std::vector<std::string> sentences;
  for (const auto& [wait, holder] : query::find_deadlocks(profile)) {
    sentences.push_back(
        fmt::format("Deadlock: {} waits for {}{}, in {}.", describe_thread(profile, wait.thread),
                    wait.resource ? profile.resources[wait.resource].name : "a lock",
                    holder ? fmt::format(", which {} holds", describe_thread(profile, holder)) : "",
                    describe_callers(profile, wait.stack)));
  }
  return sentences;
}

// Each connection of a server or a busy client has a small row, and none shows what all took.
std::vector<std::string> sum_connections(const TracedRows& rows, const model::Profile& profile) {
  constexpr std::string_view kArrow = " -> ";
  struct Sum {
    std::int64_t time_ns = 0;
    std::int64_t connections = 0;
  };
  std::map<std::string, Sum> by_end;
  for (const auto& [id, costs] : rows.costs().by_resource) {
    const std::string& name = profile.resources[id].name;
    const std::size_t arrow = name.find(kArrow);
    if (!name.starts_with("tcp ") || arrow == name.npos) continue;
    for (const std::string& end : {name.substr(0, arrow) + " -> *", "tcp *" + name.substr(arrow)}) {
      by_end[end].time_ns += rows.value_in(costs.sums, "io-time");
      ++by_end[end].connections;
    }
  }
  std::vector<std::pair<std::string, Sum>> sums(by_end.begin(), by_end.end());
  std::erase_if(sums,
                [](const auto& entry) { return entry.second.connections < kLeastConnections; });
  std::ranges::stable_sort(sums, std::greater(),
                           [](const auto& entry) { return entry.second.time_ns; });
  sums.resize(std::min(sums.size(), kSumsOnScreen));
  std::vector<std::string> sentences;
  sentences.reserve(sums.size());
  for (const auto& [end, sum] : sums) {
    sentences.push_back(fmt::format("In all: {} on the {} of {}.", query::format_time(sum.time_ns),
                                    query::count_of(sum.connections, "connection"), end));
  }
  return sentences;
}

}  // namespace

Listing locks_view(const Subject& subject, const Request& request) {
  const TracedRows rows("locks", subject, request,
                        {{"lock-wait", {"wait_ns", "Waited", Kind::kTime}},
                         {"lock-contention", {"contention_ns", {}, Kind::kTime}},
                         {"lock-idle", {"idle_ns", {}, Kind::kTime}},
                         {"lock-count", {"waits", "Waits", Kind::kCount, 1}},
                         {"lock-blame", {"blame_ns", "Blame", Kind::kTime}, true}});
  const bool has_blame = !subject.profile.tables_of("lock-blame").empty();
  const auto is_idle = [&](model::ResourceKind kind, const query::Sums& sums) {
    if (kind == model::ResourceKind::kSemaphore)
      return rows.value_in(sums, "lock-idle") > rows.value_in(sums, "lock-contention");
    return kind == model::ResourceKind::kCondition || kind == model::ResourceKind::kJoin;
  };
  ResourceListing resources(
      rows, subject, request,
      {"lock", has_blame ? "Lock, and who waited or held it" : "Lock, and who waited",
       "lock-count"});
  resources.add("Contention", std::not_fn(is_idle));
  resources.add("Idle, until a condition held or a thread ended", is_idle);
  resources.add_slowest(std::not_fn(is_idle));
  Listing listing = std::move(resources).take();
  if (has_blame)
    listing.legend.emplace_back(
        "Blame is how long others waited while the function held the lock.");
  listing.notices = describe_deadlocks(subject.profile);
  return listing;
}

Listing io_view(const Subject& subject, const Request& request) {
  const TracedRows rows("io", subject, request,
                        {{"io-time", {"time_ns", "Time", Kind::kTime}},
                         {"io-calls", {"calls", "Calls", Kind::kCount, 1}},
                         {"io-read-bytes", {"read_bytes", "Read", Kind::kBytes}},
                         {"io-write-bytes", {"write_bytes", "Written", Kind::kBytes}}});
  const auto any = [](model::ResourceKind /*kind*/, const query::Sums& /*sums*/) { return true; };
  ResourceListing resources(rows, subject, request, {"file", "File, and who used it", "io-calls"});
  resources.add(std::nullopt, any);
  resources.add_slowest(any);
  Listing listing = std::move(resources).take();
  const std::vector<std::string> sums = sum_connections(rows, subject.profile);
  listing.legend.insert(listing.legend.begin(), sums.begin(), sums.end());
  return listing;
}

}  // namespace sonde::report
