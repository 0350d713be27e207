#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace sonde::collector {

// The live blocks that --heap-sample has picked, so that freeing any other costs one look at a
// small table. It takes no lock, and must start in zeroed memory. It may claim a block that it was
// never given, but it forgets none.
class SampledBlocks {
 public:
  void add(const void* block) {
    const std::size_t bucket = bucket_of(block);
    used_[bucket].fetch_add(1);
    for (std::atomic<const void*>& place : places_[bucket]) {
      const void* none = nullptr;
      if (place.compare_exchange_strong(none, block)) return;
    }
    used_[bucket].fetch_sub(1);
    used_[bucket].fetch_or(kOverflowed);
  }

  bool may_hold(const void* block) const {
    return used_[bucket_of(block)].load(std::memory_order_relaxed) != 0;
  }

  // False if the block was certainly not there.
  bool remove(const void* block) {
    const std::size_t bucket = bucket_of(block);
    for (std::atomic<const void*>& place : places_[bucket]) {
      if (place.load(std::memory_order_relaxed) != block) continue;
      place = nullptr;
      used_[bucket].fetch_sub(1);
      return true;
    }
    return (used_[bucket] & kOverflowed) != 0;
  }

 private:
  static constexpr unsigned kBucketBits = 14;
  static constexpr std::size_t kPlaces = 16;
  static constexpr std::uint8_t kOverflowed = 0x80;

  // Neighbours in memory are neighbours here, so that the next look finds its line in the cache.
  static std::size_t bucket_of(const void* block) {
    constexpr unsigned kNeighbourBits = 9;
    const std::uintptr_t place = reinterpret_cast<std::uintptr_t>(block) >> kNeighbourBits;
    return (place + (place >> kBucketBits)) % (1 << kBucketBits);
  }

  std::atomic<std::uint8_t> used_[1 << kBucketBits];
  std::atomic<const void*> places_[1 << kBucketBits][kPlaces];
};

}  // namespace sonde::collector
