#pragma once

#include <cstdint>
#include <vector>

#include "base/hash_index.h"
#include "model/builder.h"
#include "record/preload/tracing/live_blocks.h"

namespace sonde::record {

struct HeapOrigin {
  model::StackId stack;
  model::ThreadId thread;
  model::ResourceId size_class;

  bool operator==(const HeapOrigin&) const = default;
};

// What one origin allocated in one slice of time.
struct HeapSite {
  struct Held {
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    std::int64_t bytes_at_peak = 0;
  };

  HeapOrigin origin;
  model::ProcessId process;
  std::int64_t time_ns = 0;
  // Not yet in the profile.
  std::int64_t new_count = 0;
  std::int64_t new_bytes = 0;
  std::int64_t new_temporary = 0;
  Held held;
  Held held_in_profile;
  std::uint64_t peak_seen = 0;  // the peak that `held.bytes_at_peak` is of
  std::size_t blocks = 0;       // that refer to it
  bool is_in_slice = true;
  bool is_unsettled = false;
};
using HeapSiteId = Id<HeapSite>;

// Sums allocations and releases into the heap's metrics. A site lives only while it has blocks, or
// a share in its process's peak.
//
// A new peak touches no site. A site notices it before its own next change, when it still holds
// what it held then.
class HeapSites {
 public:
  explicit HeapSites(model::Builder& builder);

  // In the present slice.
  HeapSiteId site_of(const HeapOrigin& origin, std::int64_t time_ns);
  const HeapOrigin& origin_of(const Block& block) const { return sites_[block.site].origin; }

  void count_allocation(const Block& block);
  void count_temporary(const Block& block);
  // These return the bytes that the block's process holds now.
  std::int64_t hold(const Block& block);
  std::int64_t release(const Block& block);
  // It will never be released.
  void abandon(const Block& block);
  // After its last block has been abandoned.
  void end_process(model::ProcessId process);

  std::size_t slice_size() const { return in_slice_.size(); }
  void end_slice();
  // Adds the slices that have ended to the profile, and corrects the earlier ones.
  void write();

 private:
  struct Total {
    std::int64_t bytes = 0;
    std::int64_t peak_bytes = 0;
    std::uint64_t peaks = 0;
    bool has_ended = false;
  };
  struct Tables {
    model::SampleTable& count;
    model::SampleTable& bytes;
    model::SampleTable& temporary;
    model::SampleTable& peak_bytes;
    model::SampleTable& leak_count;
    model::SampleTable& leak_bytes;
  };

  HeapSite& touch(HeapSiteId id);
  void notice_peak(HeapSite& site) const;
  void write(HeapSite& site);

  const model::Profile& profile_;
  Tables tables_;
  Table<Total, model::ProcessId> totals_;
  Table<HeapSite> sites_;
  std::vector<HeapSiteId> unused_;
  std::vector<HeapSiteId> unsettled_;  // whose rows are out of date, or would be after a new peak
  std::vector<HeapSiteId> in_slice_;
  HashIndex<HeapSiteId> by_origin_;  // of the present slice
};

}  // namespace sonde::record
