#include "record/preload/tracing/heap_sites.h"

#include <utility>

namespace sonde::record {

HeapSites::HeapSites(ingest::SampleSink& sink)
    : tables_{
          sink.table(model::metric("alloc-count")),     sink.table(model::metric("alloc-bytes")),
          sink.table(model::metric("alloc-temporary")), sink.table(model::metric("peak-bytes")),
          sink.table(model::metric("leak-count")),      sink.table(model::metric("leak-bytes"))} {}

[[gnu::noinline]] HeapSiteId HeapSites::find_or_add_site(HeapOrigin origin,
                                                         model::ProcessId process,
                                                         std::int64_t time_ns) {
  return by_origin_.find_or_add(
      origin.hash(), [&](HeapSiteId id) { return sites_[id].origin == origin; },
      [&] { return add_site(origin, process, time_ns); });
}

HeapSiteId HeapSites::add_site(const HeapOrigin& origin, model::ProcessId process,
                               std::int64_t time_ns) {
  const HeapSite site = {
      .origin = origin, .total = &totals_[process], .process = process, .time_ns = time_ns};
  ++site.total->sites;
  if (unused_.empty()) unused_.push_back(sites_.add({}));
  const HeapSiteId id = unused_.back();
  unused_.pop_back();
  sites_[id] = site;
  in_slice_.push_back(id);
  return id;
}

void HeapSites::abandon(const Block& block) { --touch(block.site).blocks; }

void HeapSites::end_process(model::ProcessId process) {
  totals_[process].has_ended = true;
  if (totals_[process].sites == 0) totals_.erase(process);
}

void HeapSites::free_site(HeapSiteId id) {
  unused_.push_back(id);
  HeapOfProcess& total = *sites_[id].total;
  if (--total.sites == 0 && total.has_ended) totals_.erase(sites_[id].process);
}

void HeapSites::end_slice() {
  for (const HeapSiteId id : in_slice_) sites_[id].is_in_slice = false;
  in_slice_.clear();
  by_origin_ = {};
  recent_ = {};
}

void HeapSites::write(HeapSite& site) {
  const auto add = [&](model::SampleTable& table, std::int64_t value) {
    if (value != 0) table.add(site.origin.sample(site.time_ns, value));
  };
  add(tables_.count, std::exchange(site.new_count, 0));
  add(tables_.bytes, std::exchange(site.new_bytes, 0));
  add(tables_.temporary, std::exchange(site.new_temporary, 0));

  site.notice_peak();
  const HeapSite::Held before = std::exchange(site.held_in_profile, site.held);
  add(tables_.peak_bytes, site.held.at_peak.bytes() - before.at_peak.bytes());
  add(tables_.leak_count, site.held.count - before.count);
  add(tables_.leak_bytes, site.held.bytes - before.bytes);
}

void HeapSites::write() {
  std::erase_if(unsettled_, [this](HeapSiteId id) {
    HeapSite& site = sites_[id];
    if (site.is_in_slice) return false;
    write(site);
    site.is_unsettled = site.held.at_peak.bytes() != site.held.bytes && !site.total->has_ended;
    if (!site.is_unsettled && site.blocks == 0) free_site(id);
    return !site.is_unsettled;
  });
}

}  // namespace sonde::record
