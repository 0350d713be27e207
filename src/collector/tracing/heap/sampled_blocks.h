#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace sonde::collector {

// The live blocks that --heap-sample has picked, so that freeing any other costs one look at a
// small table. It takes no lock, and must start in zeroed memory. It may claim a block that it was
// never given, but it forgets none. Until open() it claims them all.
class SampledBlocks {
 public:
  void open() { __builtin_memset(static_cast<void*>(room_), kPlaces, sizeof room_); }

  void add(const void* block) {
    const std::size_t bucket = bucket_of(block);
    for (std::atomic<const void*>& place : places_[bucket]) {
      const void* none = nullptr;
      if (!place.compare_exchange_strong(none, block)) continue;
      room_[bucket].fetch_sub(1);
      return;
    }
    room_[bucket].fetch_or(kOverflowed);
  }

  bool may_hold(const void* block) const {
    return room_[bucket_of(block)].load(std::memory_order_relaxed) != kPlaces;
  }

  // False if the block was certainly not there.
  bool remove(const void* block) {
    const std::size_t bucket = bucket_of(block);
    for (std::atomic<const void*>& place : places_[bucket]) {
      if (place.load(std::memory_order_relaxed) != block) continue;
      room_[bucket].fetch_add(1);
      place = nullptr;
      return true;
    }
    return (room_[bucket] & kOverflowed) != 0;
  }

 private:
  static constexpr std::size_t kBuckets = 1 << 14;
  static constexpr std::uint8_t kPlaces = 16;
  static constexpr std::uint8_t kOverflowed = 0x80;

  // Neighbours in memory are neighbours here, so that the next look finds its line in the cache.
  static std::size_t bucket_of(const void* block) {
    constexpr std::uintptr_t kNeighbourhood = 2048;
    return reinterpret_cast<std::uintptr_t>(block) / kNeighbourhood % kBuckets;
  }

  std::atomic<std::uint8_t> room_[kBuckets];  // never fewer than the bucket's free places
  std::atomic<const void*> places_[kBuckets][kPlaces];
};

}  // namespace sonde::collector
