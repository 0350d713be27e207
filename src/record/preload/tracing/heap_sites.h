#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/hash_index.h"
#include "base/sparse_table.h"
#include "ingest/sample_sink.h"
#include "model/heap_peak.h"
#include "model/samples.h"
#include "record/preload/tracing/live_blocks.h"

namespace sonde::record {

struct HeapOrigin {
  model::StackId stack;
  model::ThreadId thread;
  model::ResourceId sizes;
  model::LabelSetId labels;

  bool operator==(const HeapOrigin&) const = default;
  std::uint64_t hash() const {
    return mix_hash(std::uint64_t{thread.index()} << 32 | stack.index(),
                    std::uint64_t{labels.index()} << 32 | sizes.index());
  }
  model::Sample sample(std::int64_t time_ns, std::int64_t value) const {
    return {.stack = stack,
            .thread = thread,
            .time_ns = time_ns,
            .value = value,
            .resource = sizes,
            .labels = labels};
  }
};

// What the sites of one process hold.
struct HeapOfProcess {
  model::HeapTotal held;
  std::size_t sites = 0;
  bool has_ended = false;
};

// What one origin allocated in one slice of time. What every call needs comes first.
struct HeapSite {
  struct Held {
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    model::PeakShare at_peak;
  };

  HeapOrigin origin;
  HeapOfProcess* total = nullptr;
  model::ProcessId process;
  bool is_in_slice = true;
  bool is_unsettled = false;
  Held held;
  std::size_t blocks = 0;  // that refer to it
  // Not yet in the profile.
  std::int64_t new_count = 0;
  std::int64_t new_bytes = 0;
  std::int64_t new_temporary = 0;
  Held held_in_profile;
  std::int64_t time_ns = 0;

  void notice_peak() { held.at_peak.notice(total->held, held.bytes); }
};
using HeapSiteId = Id<HeapSite>;

// Sums allocations and releases into the heap's metrics. A site lives only while it has blocks, or
// a share in its process's peak.
class HeapSites {
 public:
  explicit HeapSites(ingest::SampleSink& sink);

  // In the present slice.
  HeapSiteId site_of(const HeapOrigin& origin, model::ProcessId process, std::int64_t time_ns);
  // GCC drops a call to a function that only prefetches.
  [[gnu::always_inline]] void prefetch(HeapSiteId id) const {
    if (!id) return;
    __builtin_prefetch(&sites_[id].origin, 1);
    __builtin_prefetch(&sites_[id].new_temporary, 1);
  }
  [[gnu::always_inline]] void prefetch(const HeapOrigin& origin) const {
    prefetch(recent_[place_of(origin)]);
  }
  const HeapOrigin& origin_of(const Block& block) const { return sites_[block.site].origin; }

  model::Sample sample_of(HeapSiteId id, std::int64_t value) const {
    return sites_[id].origin.sample(sites_[id].time_ns, value);
  }

  void count_allocation(const Block& block);
  void count_temporary(const Block& block);
  // These return the bytes that the block's process holds now.
  std::int64_t hold(const Block& block);
  std::int64_t release(const Block& block);
  // It will never be released.
  void abandon(const Block& block);
  // After its last block has been abandoned.
  void end_process(model::ProcessId process);

  std::size_t limit() const { return sites_.size(); }
  std::size_t slice_size() const { return in_slice_.size(); }
  void end_slice();
  // Adds the slices that have ended to the profile, and corrects the earlier ones.
  void write();

 private:
  struct Tables {
    model::SampleTable& count;
    model::SampleTable& bytes;
    model::SampleTable& temporary;
    model::SampleTable& peak_bytes;
    model::SampleTable& leak_count;
    model::SampleTable& leak_bytes;
  };

  static constexpr std::size_t kRecent = 16384;

  // Ids are dense, so neighbouring stacks of one thread do not collide.
  static std::size_t place_of(const HeapOrigin& origin) {
    return (origin.stack.index() + 2729 * origin.sizes.index() + 691 * origin.thread.index() +
            7 * origin.labels.index()) %
           kRecent;
  }

  HeapSiteId find_or_add_site(HeapOrigin origin, model::ProcessId process, std::int64_t time_ns);
  HeapSiteId add_site(const HeapOrigin& origin, model::ProcessId process, std::int64_t time_ns);
  HeapSite& touch(HeapSiteId id);
  void write(HeapSite& site);
  void free_site(HeapSiteId id);

  Tables tables_;
  SparseTable<HeapOfProcess, model::ProcessId> totals_;
  Table<HeapSite> sites_;
  std::vector<HeapSiteId> unused_;
  std::vector<HeapSiteId> unsettled_;  // whose rows are out of date, or would be after a new peak
  std::vector<HeapSiteId> in_slice_;
  HashIndex<HeapSiteId> by_origin_;         // of the present slice
  std::array<HeapSiteId, kRecent> recent_;  // of those, without the probing that is hard to predict
};

// Every allocation and release passes through these.

inline HeapSiteId HeapSites::site_of(const HeapOrigin& origin, model::ProcessId process,
                                     std::int64_t time_ns) {
  HeapSiteId& recent = recent_[place_of(origin)];
  if (!recent || sites_[recent].origin != origin) [[unlikely]]
    recent = find_or_add_site(origin, process, time_ns);
  return recent;
}

inline HeapSite& HeapSites::touch(HeapSiteId id) {
  HeapSite& site = sites_[id];
  if (!std::exchange(site.is_unsettled, true)) unsettled_.push_back(id);
  site.notice_peak();
  return site;
}

inline void HeapSites::count_allocation(const Block& block) {
  HeapSite& site = touch(block.site);
  site.new_count += block.count;
  site.new_bytes += block.bytes;
}

inline void HeapSites::count_temporary(const Block& block) {
  touch(block.site).new_temporary += block.count;
}

inline std::int64_t HeapSites::hold(const Block& block) {
  HeapSite& site = touch(block.site);
  ++site.blocks;
  site.held.count += block.count;
  site.held.bytes += block.bytes;
  return site.total->held.add(block.bytes);
}

inline std::int64_t HeapSites::release(const Block& block) {
  HeapSite& site = touch(block.site);
  --site.blocks;
  site.held.count -= block.count;
  site.held.bytes -= block.bytes;
  return site.total->held.add(-block.bytes);
}

}  // namespace sonde::record
