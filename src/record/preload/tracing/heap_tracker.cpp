#include "record/preload/tracing/heap_tracker.h"

#include <span>

namespace sonde::record {

[[gnu::noinline]] HeapTracker::Heap& HeapTracker::add_heap(model::ProcessId process) {
  heaps_[process] = std::make_unique<Heap>(
      Heap{{intake_.sink().heap_levels(), process, intake_.tasks()[process].start_ns}});
  return *heaps_[process];
}

inline HeapTracker::Heap& HeapTracker::heap_of(model::ProcessId process) {
  const std::unique_ptr<Heap>* heap = heaps_.find(process);
  return heap ? **heap : add_heap(process);
}

// A small block was picked with the probability of its size over the sampling distance. Rounding
// its count at random keeps the sums unbiased.
void HeapTracker::weigh_sample(Block& block) {
  if (block.bytes >= sample_bytes_) return;
  const auto size = static_cast<std::uint32_t>(std::max<std::int64_t>(block.bytes, 1));
  const bool rounds_up =
      std::uniform_int_distribution<std::uint32_t>(0, size - 1)(random_) < sample_bytes_ % size;
  block.count = sample_bytes_ / size + rounds_up;
  if (block.bytes != 0) block.bytes = sample_bytes_;
}

// Whatever was at the address has been released by a way that passes no hook.
inline void HeapTracker::hold(Heap& heap, const Block& block, bool is_mapping,
                              std::int64_t time_ns) {
  if (is_mapping) [[unlikely]] {
    unmap(heap, block.address, block.address + block.bytes, time_ns);
    heap.mappings.add({block.address, block.address + block.bytes, block});
  } else {
    if (Block old; heap.blocks.put(block, old)) [[unlikely]]
      sites_.release(old);
    const std::uint64_t region = block.address >> kRegionBits;
    if (std::exchange(heap.recent_regions[region % heap.recent_regions.size()], region) != region)
      heap.regions.insert(region);
  }
  heap.curve.note(time_ns, sites_.hold(block));
}

inline void HeapTracker::release(const Pending& pending) {
  LastRelease& last = last_released_[pending.event.thread];
  last.others.clear();
  last.block.address = 0;
  if (!pending.heap->blocks.take(pending.block.address, last.block)) return;
  if (pending.kind == Pending::kTemporaryRelease) sites_.count_temporary(last.block);
  pending.heap->curve.note(pending.event.time_ns, sites_.release(last.block));
}

// From now on it does not depend on its sites.
std::vector<HeapTracker::Released>& HeapTracker::last_released_by(model::ThreadId thread) {
  LastRelease& last = last_released_[thread];
  if (last.block.address != 0) last.others.push_back({last.block, sites_.origin_of(last.block)});
  last.block = {};
  return last.others;
}

// Each call would miss the cache a few times. In short loops over many, those misses overlap.
[[gnu::noinline, gnu::flatten]] void HeapTracker::apply_pending() {
  const std::span<Pending> all(pending_.data(), std::exchange(pending_count_, 0));
  const auto origin_of = [this](const Pending& pending) {
    const auto& [heap, event, block, kind] = pending;
    return HeapOrigin{event.stack, event.thread,
                      size_classes_.of(kind == Pending::kMapping, block.bytes, intake_.code()),
                      event.labels};
  };
  for (const Pending& pending : all) {
    pending.heap->blocks.prefetch(pending.block.address);
    if (pending.kind < Pending::kRelease) sites_.prefetch(origin_of(pending));
  }
  for (Pending& pending : all) {
    auto& [heap, event, block, kind] = pending;
    if (kind >= Pending::kRelease) {
      sites_.prefetch(heap->blocks.likely_site(block.address));
    } else {
      block.site = sites_.site_of(origin_of(pending), event.process, event.time_ns);
    }
  }
  for (Pending& pending : all) {
    auto& [heap, event, block, kind] = pending;
    if (kind >= Pending::kRelease) {
      release(pending);
      continue;
    }
    if (sample_bytes_ != 0 && kind == Pending::kAllocation) weigh_sample(block);
    sites_.count_allocation(block);
    hold(*heap, block, kind == Pending::kMapping, event.time_ns);
  }
}

inline void HeapTracker::defer(const TracedEvent& event, std::uint64_t address, std::uint64_t size,
                               Pending::Kind kind) {
  Pending& pending = pending_[pending_count_++];
  pending.heap = &heap_of(event.process);
  pending.event.process = event.process;
  pending.event.thread = event.thread;
  pending.event.time_ns = event.time_ns;
  pending.event.stack = event.stack;
  pending.event.labels = event.labels;
  pending.block = {address, static_cast<std::int64_t>(size), 1};
  pending.kind = kind;
  if (pending_count_ == pending_.size()) apply_pending();
}

[[gnu::noinline]] void HeapTracker::change_access(const wire::Allocation& record,
                                                  const TracedEvent& event) {
  Heap& heap = heap_of(event.process);
  const std::uint64_t end = record.address + record.size;
  if (record.source == wire::Allocation::kReservation) {
    heap.reservations.add(record.address, end);
  } else if (record.source == wire::Allocation::kOpening) {
    heap.reservations.open(record.address, end, [&](std::uint64_t from, std::uint64_t to) {
      defer(event, from, to - from, Pending::kMapping);
    });
  } else {
    apply_pending();
    heap.reservations.close(record.address, end, [&](std::uint64_t from, std::uint64_t to) {
      unmap(heap, from, to, event.time_ns);
    });
  }
}

void HeapTracker::take(const wire::Allocation& record, const TracedEvent& event) {
  if (record.source >= wire::Allocation::kReservation) return change_access(record, event);
  if (record.source == wire::Allocation::kRemapping) {
    apply_pending();
    if (last_released_by(event.thread).empty()) return;
  }
  defer(event, record.address, record.size,
        record.source == wire::Allocation::kHeap ? Pending::kAllocation : Pending::kMapping);
}

void HeapTracker::take(const wire::Release& record, const TracedEvent& event) {
  defer(event, record.address, 0,
        record.is_temporary ? Pending::kTemporaryRelease : Pending::kRelease);
}

void HeapTracker::take(const wire::Unmapping& record, const TracedEvent& event) {
  apply_pending();
  if (record.takes_blocks) {
    for (const std::uint64_t address :
         heap_of(event.process).blocks.within(record.address, record.size))
      release({&heap_of(event.process), event, {address}, Pending::kRelease});
  }
  heap_of(event.process).reservations.unmap(record.address, record.address + record.size);
  last_released_by(event.thread) =
      unmap(heap_of(event.process), record.address, record.address + record.size, event.time_ns);
}

void HeapTracker::take(const wire::ReleaseFailed& /*record*/, const TracedEvent& event) {
  apply_pending();
  for (Released& released : std::exchange(last_released_by(event.thread), {})) {
    released.block.site = sites_.site_of(released.origin, event.process, event.time_ns);
    hold(heap_of(event.process), released.block, released.is_mapping, event.time_ns);
  }
}

// A mapping that loses only a part still counts as one.
[[gnu::noinline]] std::vector<HeapTracker::Released> HeapTracker::unmap(Heap& heap,
                                                                        std::uint64_t start,
                                                                        std::uint64_t end,
                                                                        std::int64_t time_ns) {
  std::vector<Released> released;
  heap.mappings.unmap(start, end, [&](const Mappings::Cut& cut) {
    const Block& whole = cut.whole.owner;
    std::int64_t level = sites_.release(whole);
    std::uint32_t count = whole.count;
    const auto block_of = [&](const Mappings::Range& part) {
      return Block{part.start, static_cast<std::int64_t>(part.end - part.start),
                   std::exchange(count, 0), whole.site};
    };
    for (Mappings::Range* kept : {cut.before, cut.after}) {
      if (kept) level = sites_.hold(kept->owner = block_of(*kept));
    }
    released.push_back({block_of(cut.gone), sites_.origin_of(whole), true});
    heap.curve.note(time_ns, level);
  });
  return released;
}

bool HeapTracker::has_had_blocks(model::ProcessId process, std::uint64_t start, std::uint64_t end) {
  apply_pending();
  const std::unique_ptr<Heap>* heap = heaps_.find(process);
  if (!heap) return false;
  const auto region = (*heap)->regions.lower_bound(start >> kRegionBits);
  return region != (*heap)->regions.end() && *region << kRegionBits < end;
}

void HeapTracker::end_process(model::ProcessId process) {
  apply_pending();
  if (!heaps_.find(process)) return;
  const std::unique_ptr<Heap> heap = std::move(heaps_[process]);
  heaps_.erase(process);
  heap->blocks.for_each([this](const Block& block) { sites_.abandon(block); });
  for (const auto& [start, range] : heap->mappings.by_start()) sites_.abandon(range.owner);
  heap->curve.end(intake_.tasks()[process].end_ns);
  sites_.end_process(process);
}

std::size_t HeapTracker::slice_size() {
  apply_pending();
  return sites_.slice_size();
}

void HeapTracker::end_slice() {
  apply_pending();
  sites_.end_slice();
}

void HeapTracker::write(std::int64_t time_ns) {
  apply_pending();
  for (const model::ProcessId process : heaps_.ids()) heaps_[process]->curve.flush(time_ns);
  // Writing frees sites.
  for (const model::ThreadId thread : last_released_.ids()) last_released_by(thread);
  sites_.write();
}

}  // namespace sonde::record
