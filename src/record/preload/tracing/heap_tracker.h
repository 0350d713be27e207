#pragma once

#include <array>
#include <memory>
#include <random>
#include <set>

#include "ingest/intake.h"
#include "model/heap_curve.h"
#include "model/mapped_ranges.h"
#include "model/size_classes.h"
#include "record/preload/tracing/heap_sites.h"
#include "record/preload/tracing/reservations.h"
#include "record/preload/tracing/traced_event.h"
#include "wire/trace_records.h"

namespace sonde::record {

// Follows the blocks and mappings of each process. Those that a process inherits by fork stay its
// parent's: it knows none of them.
class HeapTracker : ingest::TaskListener {
 public:
  // `sample_bytes` is 0 if the collectors report every block.
  HeapTracker(ingest::Intake& intake, std::uint32_t sample_bytes)
      : TaskListener(intake.tasks()),
        intake_(intake),
        sample_bytes_(sample_bytes),
        sites_(intake.sink()) {}

  void take(const wire::Allocation& record, const TracedEvent& event);
  void take(const wire::Release& record, const TracedEvent& event);
  void take(const wire::Unmapping& record, const TracedEvent& event);
  void take(const wire::ReleaseFailed& record, const TracedEvent& event);
  // Calls `visit(block, is_mapping)` for all that the process holds.
  template <typename Visit>
  void for_each_held(model::ProcessId process, Visit visit) {
    apply_pending();
    const std::unique_ptr<Heap>* heap = heaps_.find(process);
    if (!heap) return;
    (*heap)->blocks.for_each([&](const Block& block) { visit(block, false); });
    for (const auto& [start, range] : (*heap)->mappings.by_start()) visit(range.owner, true);
  }
  // Whether an allocator has handed out memory in or near these addresses.
  bool has_had_blocks(model::ProcessId process, std::uint64_t start, std::uint64_t end);
  model::Sample sample_of(HeapSiteId site, std::int64_t value) const {
    return sites_.sample_of(site, value);
  }
  // Every site has a lower index.
  std::size_t site_limit() {
    apply_pending();
    return sites_.limit();
  }
  std::int64_t sample_bytes() const { return sample_bytes_; }

  // What it still holds has leaked.
  void end_process(model::ProcessId process);

  std::size_t slice_size();
  void end_slice();
  // Brings the profile up to date, but for the present slice and the curves' present intervals.
  void write(std::int64_t time_ns);

 private:
  using Mappings = model::MappedRanges<Block>;
  static constexpr int kRegionBits = 20;

  struct Heap {
    model::HeapCurve curve;
    LiveBlocks blocks;
    Mappings mappings;
    Reservations reservations;
    std::set<std::uint64_t> regions;  // in which a block has begun
    std::array<std::uint64_t, 64> recent_regions{};
  };
  // The block's site may be gone by the time that it comes back.
  struct Released {
    Block block;
    HeapOrigin origin;
    bool is_mapping = false;
  };
  // What a thread has released last.
  struct LastRelease {
    Block block;  // with no address, or else with a site that has not been written since
    std::vector<Released> others;
  };
  // An allocation or release that has been taken, and not yet applied.
  struct Pending {
    enum Kind : std::uint8_t { kAllocation, kMapping, kRelease, kTemporaryRelease };

    Heap* heap = nullptr;
    TracedEvent event;
    Block block;
    Kind kind = kAllocation;
  };

  void forget_thread(model::ThreadId thread) override { last_released_.erase(thread); }
  void defer(const TracedEvent& event, std::uint64_t address, std::uint64_t size,
             Pending::Kind kind);
  void apply_pending();
  void change_access(const wire::Allocation& record, const TracedEvent& event);
  void release(const Pending& pending);
  std::vector<Released>& last_released_by(model::ThreadId thread);
  Heap& add_heap(model::ProcessId process);
  Heap& heap_of(model::ProcessId process);
  void weigh_sample(Block& block);
  void hold(Heap& heap, const Block& block, bool is_mapping, std::int64_t time_ns);
  std::vector<Released> unmap(Heap& heap, std::uint64_t start, std::uint64_t end,
                              std::int64_t time_ns);

  ingest::Intake& intake_;
  const std::uint32_t sample_bytes_;
  HeapSites sites_;
  std::array<Pending, 64> pending_;
  std::size_t pending_count_ = 0;
  SparseTable<std::unique_ptr<Heap>, model::ProcessId> heaps_;
  SparseTable<LastRelease, model::ThreadId> last_released_;
  model::SizeClasses size_classes_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace sonde::record
