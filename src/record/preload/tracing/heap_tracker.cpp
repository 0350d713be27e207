#include "record/preload/tracing/heap_tracker.h"

#include <bit>

namespace sonde::record {

HeapTracker::Heap& HeapTracker::heap_of(model::ProcessId process) {
  if (!heaps_.holds(process)) heaps_.resize(process.index() + 1);
  if (!heaps_[process]) {
    model::Profile& profile = builder_.profile();
    heaps_[process] = std::make_unique<Heap>(
        Heap{{profile.heap_levels, process, profile.processes[process].start_ns}});
  }
  return *heaps_[process];
}

std::vector<HeapTracker::Released>& HeapTracker::last_released_by(model::ThreadId thread) {
  if (!last_released_.holds(thread)) last_released_.resize(thread.index() + 1);
  return last_released_[thread];
}

model::ResourceId HeapTracker::size_class(bool is_mapping, std::uint64_t size) {
  const int power = size == 0 ? 0 : std::bit_width(size - 1);
  model::ResourceId& id = size_classes_[is_mapping][power];
  if (!id) {
    id = builder_.resource(
        {.kind = is_mapping ? model::ResourceKind::kMapping : model::ResourceKind::kHeapBlock,
         .size = std::uint64_t{1} << power});
  }
  return id;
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
void HeapTracker::hold(Heap& heap, const Block& block, bool is_mapping, std::int64_t time_ns) {
  if (is_mapping) {
    unmap(heap, block.address, block.address + block.bytes, time_ns);
    heap.mappings[block.address] = block;
  } else if (const std::optional<Block> old = heap.blocks.put(block)) {
    sites_.release(*old);
  }
  heap.curve.note(time_ns, sites_.hold(block));
}

void HeapTracker::take(const wire::Allocation& record, const TracedEvent& event) {
  const bool is_mapping = record.source != wire::Allocation::kHeap;
  if (record.source == wire::Allocation::kRemapping && last_released_by(event.thread).empty())
    return;
  const HeapOrigin origin = {event.stack, event.thread, size_class(is_mapping, record.size)};
  Block block = {record.address, static_cast<std::int64_t>(record.size), 1,
                 sites_.site_of(origin, event.time_ns)};
  if (sample_bytes_ != 0 && !is_mapping) weigh_sample(block);
  sites_.count_allocation(block);
  hold(heap_of(event.process), block, is_mapping, event.time_ns);
}

void HeapTracker::take(const wire::Release& record, const TracedEvent& event) {
  std::vector<Released>& released = last_released_by(event.thread);
  released.clear();
  Heap& heap = heap_of(event.process);
  const std::optional<Block> block = heap.blocks.take(record.address);
  if (!block) return;
  // Filled in place, since building it first and copying it stalls the processor.
  Released& last = released.emplace_back();
  last.block = *block;
  last.origin = sites_.origin_of(*block);
  if (record.is_temporary) sites_.count_temporary(*block);
  heap.curve.note(event.time_ns, sites_.release(*block));
}

void HeapTracker::take(const wire::Unmapping& record, const TracedEvent& event) {
  last_released_by(event.thread) =
      unmap(heap_of(event.process), record.address, record.address + record.size, event.time_ns);
}

void HeapTracker::take(const wire::ReleaseFailed& /*record*/, const TracedEvent& event) {
  for (Released& released : std::exchange(last_released_by(event.thread), {})) {
    released.block.site = sites_.site_of(released.origin, event.time_ns);
    hold(heap_of(event.process), released.block, released.is_mapping, event.time_ns);
  }
}

// A mapping that loses only a part still counts as one.
std::vector<HeapTracker::Released> HeapTracker::unmap(Heap& heap, std::uint64_t start,
                                                      std::uint64_t end, std::int64_t time_ns) {
  std::vector<Released> released;
  auto entry = heap.mappings.upper_bound(start);
  if (entry != heap.mappings.begin()) --entry;
  while (entry != heap.mappings.end() && entry->first < end) {
    const Block whole = entry->second;
    const std::uint64_t whole_end = whole.address + whole.bytes;
    if (whole_end <= start) {
      ++entry;
      continue;
    }
    entry = heap.mappings.erase(entry);
    std::int64_t level = sites_.release(whole);
    std::uint32_t count = whole.count;
    const auto part = [&](std::uint64_t from, std::uint64_t to) {
      return Block{from, static_cast<std::int64_t>(to - from), std::exchange(count, 0), whole.site};
    };
    if (whole.address < start)
      level = sites_.hold(heap.mappings[whole.address] = part(whole.address, start));
    if (end < whole_end) level = sites_.hold(heap.mappings[end] = part(end, whole_end));
    released.push_back({part(std::max(start, whole.address), std::min(end, whole_end)),
                        sites_.origin_of(whole), true});
    heap.curve.note(time_ns, level);
  }
  return released;
}

void HeapTracker::end_process(model::ProcessId process) {
  if (!heaps_.holds(process) || !heaps_[process]) return;
  const std::unique_ptr<Heap> heap = std::move(heaps_[process]);
  heap->blocks.for_each([this](const Block& block) { sites_.abandon(block); });
  for (const auto& [address, block] : heap->mappings) sites_.abandon(block);
  heap->curve.flush(INT64_MAX);
  sites_.end_process(process);
}

void HeapTracker::write(std::int64_t time_ns) {
  for (const std::unique_ptr<Heap>& heap : heaps_) {
    if (heap) heap->curve.flush(time_ns);
  }
  sites_.write();
}

}  // namespace sonde::record
