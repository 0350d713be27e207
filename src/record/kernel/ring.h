#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "perf/records.h"

namespace sonde::record::kernel {

// Every event that writes to a ring asks for these, and for none of the fields that lie among them.
inline constexpr std::uint64_t kOriginFields =
    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID;

// Reads the records of one CPU where the kernel wrote them.
class Ring {
 public:
  // `memory` starts with the control page.
  Ring(char* memory, int cpu);

  int cpu() const { return cpu_; }

  // Takes note of how far the kernel has written, and returns that position.
  std::uint64_t refresh();
  // Whether the kernel has written more than was read. Any thread may ask.
  bool has_news() const;
  std::uint64_t position() const { return tail_; }
  bool is_empty() const { return tail_ >= head_; }
  // Valid until pop(), which gives its space back to the kernel.
  const perf::Record& front();
  void pop();

 private:
  perf_event_mmap_page* control_;
  std::string_view data_;
  int cpu_;
  std::uint64_t head_ = 0;
  std::uint64_t tail_ = 0;
  perf::Record front_;
  std::string joined_;  // a record that goes round the end
};

// Hands over all that the rings hold, the oldest first. No record comes before one that it depends
// on, such as a sample before the mapping of its code.
void drain(std::span<Ring> rings, const std::function<void(const perf::Record&, int cpu)>& take);

}  // namespace sonde::record::kernel
