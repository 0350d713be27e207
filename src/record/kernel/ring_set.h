#pragma once

#include <poll.h>

#include <cstdint>
#include <span>
#include <vector>

#include "base/file.h"
#include "record/kernel/ring.h"

namespace sonde::record::kernel {

// How much of the stack each sample copies, so that a ring of this size outlasts a recorder that
// has to wait for a CPU.
std::uint32_t stack_copy_size(std::size_t ring_size, std::uint64_t samples_per_second);

// A ring for each of the given CPUs, as large as the rate asks and the limits on locked memory
// allow.
class RingSet {
 public:
  // Throws an Error if perf events are refused.
  RingSet(std::uint64_t samples_per_second, const std::vector<int>& cpus);

  std::span<Ring> rings() { return rings_; }
  // The online CPUs that have none.
  const std::vector<int>& left_out() const { return left_out_; }
  // What an event on the CPU of this ring sends its output to.
  int descriptor(std::size_t ring) const { return owners_[ring].get(); }
  std::uint32_t stack_size() const { return stack_size_; }
  // Whether a higher limit on locked memory would give larger copies.
  bool is_cramped() const { return is_cramped_; }

  // Returns early when a ring is filling up, or wake() is called on any thread. False if not.
  bool wait(std::int64_t timeout_ns);
  // Polls, for events that do not wake their reader at each sample.
  void wait_for_record(std::int64_t timeout_ns);
  void wake() const;

 private:
  bool map_all(const std::vector<int>& cpus, std::size_t size);

  std::vector<Descriptor> owners_;
  std::vector<Mapping> memory_;
  std::vector<Ring> rings_;
  std::vector<int> left_out_;
  Descriptor bell_;
  std::vector<pollfd> watched_;
  std::uint32_t stack_size_ = 0;
  bool is_cramped_ = false;
};

}  // namespace sonde::record::kernel
