// The views of locks and of I/O: each lock or file, and below it the functions that used it.

#include "query/names.h"
#include "report/cost_rows.h"
#include "report/traced_rows.h"

namespace sonde::report {
namespace {

constexpr std::size_t kScreenfulOfResources = 15;
constexpr std::size_t kCallersOnScreen = 3;

class ResourceListing {
 public:
  ResourceListing(const TracedRows& rows, const Subject& subject, const Request& request,
                  const std::string& key, const std::string& title)
      : rows_(rows),
        profile_(subject.profile),
        request_(request),
        names_(query::distinct_names(profile_)),
        listing_{.columns = rows.columns()} {
    append(listing_.columns,
           {{"kind", "Kind", Kind::kText, 3, true}, {key}, {"function"}, {"", title, Kind::kPath}});
  }

  // Lists the resources whose kind `is_wanted`.
  template <typename IsWanted>
  void add(std::optional<std::string> heading, IsWanted is_wanted) {
    auto resources = rows_.costs().by_resource;
    std::erase_if(resources, [&](const auto& entry) {
      return !is_wanted(profile_.resources[entry.first].kind);
    });
    const auto name_of = [&](model::ResourceId id) {
      return std::string_view(profile_.resources[id].name);
    };
    for (const model::ResourceId id :
         rows_.rank(resources, request_.most(kScreenfulOfResources), listing_.omitted, name_of)) {
      const model::Resource& resource = profile_.resources[id];
      Row row = rows_.row(resources[id].sums);
      append(row.cells,
             {std::string(query::kind_name(resource.kind)), resource.name, Cell(), resource.name});
      row.tone = Tone::kStrong;
      row.heading = std::exchange(heading, std::nullopt);
      listing_.rows.push_back(std::move(row));
      add_callers(resource, resources[id].by_caller);
    }
  }

  Listing take() && { return std::move(listing_); }

 private:
  void add_callers(const model::Resource& resource,
                   const std::map<model::FunctionId, query::Sums>& callers) {
    const std::size_t most = request_.limit ? SIZE_MAX : request_.most(kCallersOnScreen);
    for (const model::FunctionId id :
         rows_.rank(callers, most, listing_.omitted, [&](auto id) { return names_[id]; })) {
      Row row = rows_.row(callers.at(id));
      append(row.cells, {cell_if(!request_.is_text(), std::string(query::kind_name(resource.kind))),
                         resource.name, profile_.functions[id].name, std::string(names_[id])});
      row.prefix = "  ";
      listing_.rows.push_back(std::move(row));
    }
  }

  const TracedRows& rows_;
  const model::Profile& profile_;
  const Request& request_;
  const Table<std::string_view, model::FunctionId> names_;
  Listing listing_;
};

bool is_idle(model::ResourceKind kind) {
  return kind == model::ResourceKind::kCondition || kind == model::ResourceKind::kJoin;
}

}  // namespace

Listing locks_view(const Subject& subject, const Request& request) {
  const TracedRows rows("locks", subject, request,
                        {{"lock-wait", {"wait_ns", "Waited", Kind::kTime}},
                         {"lock-contention", {"contention_ns", {}, Kind::kTime}},
                         {"lock-idle", {"idle_ns", {}, Kind::kTime}},
                         {"lock-count", {"waits", "Waits", Kind::kCount, 1}}});
  ResourceListing listing(rows, subject, request, "lock", "Lock, and who waited");
  listing.add("Contention", [](model::ResourceKind kind) { return !is_idle(kind); });
  listing.add("Idle, until a condition held or a thread ended", is_idle);
  return std::move(listing).take();
}

Listing io_view(const Subject& subject, const Request& request) {
  const TracedRows rows("io", subject, request,
                        {{"io-time", {"time_ns", "Time", Kind::kTime}},
                         {"io-calls", {"calls", "Calls", Kind::kCount, 1}},
                         {"io-read-bytes", {"read_bytes", "Read", Kind::kBytes}},
                         {"io-write-bytes", {"write_bytes", "Written", Kind::kBytes}}});
  ResourceListing listing(rows, subject, request, "file", "File, and who used it");
  listing.add(std::nullopt, [](model::ResourceKind /*kind*/) { return true; });
  return std::move(listing).take();
}

}  // namespace sonde::report
