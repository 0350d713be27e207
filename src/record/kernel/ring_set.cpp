#include "record/kernel/ring_set.h"

#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <iterator>

#include "base/durations.h"
#include "record/clock.h"
#include "record/perf_event.h"

namespace sonde::record::kernel {
namespace {

constexpr std::size_t kKibibyte = 1024;
constexpr std::size_t kMebibyte = 1024 * kKibibyte;

// A record holds at most 64 KiB.
constexpr std::size_t kLargestCopy = 62 * kKibibyte;
constexpr std::size_t kUsefulCopy = 16 * kKibibyte;
constexpr std::size_t kSmallestCopy = 8 * kKibibyte;
// How long a ring can go unread: as a rule, and when that would leave less than a useful copy.
constexpr std::int64_t kEasySlack = 100 * kMillisecond;
constexpr std::int64_t kTightSlack = 32 * kMillisecond;

constexpr std::size_t kSmallestRing = 64 * kKibibyte;
constexpr std::size_t kAmpleRing = 4 * kMebibyte;
// Rings grow past the ample size only while all of them together stay within this.
constexpr std::size_t kMemoryForRings = 32 * kMebibyte;
// The recorder wakes when a ring is this many times larger than its contents.
constexpr std::size_t kWakeFraction = 8;

std::size_t samples_in(std::int64_t time_ns, std::uint64_t samples_per_second) {
  return std::max<std::size_t>(samples_per_second * time_ns / kSecond, 1);
}

std::size_t wanted_ring_size(std::uint64_t samples_per_second, std::size_t cpus) {
  const std::size_t roomy = kLargestCopy * samples_in(kEasySlack, samples_per_second);
  const std::size_t largest = std::max(std::bit_floor(kMemoryForRings / cpus), kAmpleRing);
  return std::clamp(std::bit_ceil(roomy), kAmpleRing, largest);
}

}  // namespace

std::uint32_t stack_copy_size(std::size_t ring_size, std::uint64_t samples_per_second) {
  const std::size_t easy = ring_size / samples_in(kEasySlack, samples_per_second);
  const std::size_t tight = ring_size / samples_in(kTightSlack, samples_per_second);
  const std::size_t size = std::max(easy, std::min(tight, kUsefulCopy));
  const std::size_t largest = std::min(kLargestCopy, ring_size / kWakeFraction);
  return std::clamp(size, kSmallestCopy, largest) / kKibibyte * kKibibyte;
}

RingSet::RingSet(std::uint64_t samples_per_second, const std::vector<int>& cpus)
    : bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  std::ranges::set_difference(online_cpus(), cpus, std::back_inserter(left_out_));
  const std::size_t wanted = wanted_ring_size(samples_per_second, cpus.size());
  // The user's other recorders draw on the same allowance, so only trying tells what is left.
  std::size_t size = wanted;
  while (!map_all(cpus, size)) {
    size /= 2;
    if (size >= kSmallestRing) continue;
    throw Error(
        "there is too little locked memory left for the kernel's rings; raise ulimit -l or "
        "kernel.perf_event_mlock_kb, or end this user's other profilers");
  }
  stack_size_ = stack_copy_size(size, samples_per_second);
  is_cramped_ = stack_size_ < stack_copy_size(wanted, samples_per_second);
  for (std::size_t i = 0; i < cpus.size(); ++i) {
    rings_.emplace_back(memory_[i].data(), cpus[i]);
    watched_.push_back({owners_[i].get(), POLLIN});
  }
  watched_.push_back({bell_.get(), POLLIN});
}

// Each ring belongs to an idle event of the recorder's own, so it outlives any sampled thread.
bool RingSet::map_all(const std::vector<int>& cpus, std::size_t size) {
  memory_.clear();
  owners_.clear();
  perf_event_attr owner = disabled_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  owner.watermark = 1;
  owner.wakeup_watermark = size / kWakeFraction;
  for (const int cpu : cpus) {
    if (!owners_.emplace_back(open_event(owner, kOwnThread, cpu))) throw refusal(errno);
    const int fd = owners_.back().get();
    if (!memory_.emplace_back(fd, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED)) {
      return false;
    }
  }
  return true;
}

bool RingSet::wait(std::int64_t timeout_ns) {
  const timespec timeout = to_timespec(timeout_ns);
  const bool was_woken = ppoll(watched_.data(), watched_.size(), &timeout, nullptr) != 0;
  eventfd_t calls = 0;
  if (watched_.back().revents != 0) eventfd_read(bell_.get(), &calls);
  return was_woken;
}

void RingSet::wait_for_record(std::int64_t timeout_ns) {
  constexpr std::int64_t kPollInterval = 100 * kMicrosecond;
  const std::int64_t deadline_ns = monotonic_ns() + timeout_ns;
  while (!wait(std::min(timeout_ns, kPollInterval)) && monotonic_ns() < deadline_ns &&
         std::ranges::none_of(rings_, &Ring::has_news)) {
  }
}

void RingSet::wake() const { eventfd_write(bell_.get(), 1); }

}  // namespace sonde::record::kernel
