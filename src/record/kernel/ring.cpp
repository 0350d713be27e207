#include "record/kernel/ring.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <queue>
#include <vector>

namespace sonde::record::kernel {
namespace {

perf::Record parse_origin(std::string_view bytes) {
  static const perf::Layout kLayout({.sample_type = kOriginFields, .sample_id_all = 1}, nullptr);
  return perf::parse_record(bytes, kLayout);
}

}  // namespace

Ring::Ring(char* memory, int cpu)
    : control_(reinterpret_cast<perf_event_mmap_page*>(memory)),
      data_(memory + control_->data_offset, control_->data_size),
      cpu_(cpu) {}

bool Ring::has_news() const {
  return std::atomic_ref(control_->data_head).load(std::memory_order_relaxed) !=
         std::atomic_ref(control_->data_tail).load(std::memory_order_relaxed);
}

std::uint64_t Ring::refresh() {
  return head_ = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
}

const perf::Record& Ring::front() {
  if (!front_.bytes.empty()) return front_;
  const std::string_view rest = data_.substr(tail_ % data_.size());
  // Records are aligned to the size of their header, so that is never split.
  perf_event_header header;
  std::memcpy(&header, rest.data(), sizeof header);
  const std::size_t size = std::max<std::size_t>(header.size, sizeof header);
  if (size <= rest.size()) return front_ = parse_origin(rest.substr(0, size));
  joined_.assign(rest).append(data_.substr(0, size - rest.size()));
  return front_ = parse_origin(joined_);
}

void Ring::pop() {
  tail_ += front().bytes.size();
  front_ = {};
  std::atomic_ref(control_->data_tail).store(tail_, std::memory_order_release);
}

void drain(std::span<Ring> rings, const std::function<void(const perf::Record&, int cpu)>& take) {
  // A record's causes were written before it, but perhaps to a ring that had been looked at
  // already. A second look finds them. What else it finds may lack its own causes, but is younger
  // than they are, so the work stops when the records of the first look are done.
  std::vector<std::uint64_t> goals;
  goals.reserve(rings.size());
  for (Ring& ring : rings) goals.push_back(ring.refresh());
  using Next = std::pair<std::int64_t, std::size_t>;  // a time, and the ring that has it
  std::priority_queue<Next, std::vector<Next>, std::greater<>> oldest;
  std::size_t unfinished = 0;
  for (std::size_t i = 0; i < rings.size(); ++i) {
    rings[i].refresh();
    if (!rings[i].is_empty()) oldest.emplace(rings[i].front().time_ns, i);
    unfinished += rings[i].position() < goals[i];
  }
  while (unfinished > 0 && !oldest.empty()) {
    const std::size_t i = oldest.top().second;
    oldest.pop();
    Ring& ring = rings[i];
    take(ring.front(), ring.cpu());
    ring.pop();
    unfinished -= ring.position() == goals[i];
    if (!ring.is_empty()) oldest.emplace(ring.front().time_ns, i);
  }
}

}  // namespace sonde::record::kernel
