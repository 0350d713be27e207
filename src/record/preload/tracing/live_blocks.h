#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/hash_index.h"
#include "base/id.h"

namespace sonde::record {

struct HeapSite;

// With --heap-sample, a block stands for others too.
struct Block {
  std::uint64_t address = 0;
  std::int64_t bytes = 0;
  std::uint32_t count = 0;
  Id<HeapSite> site;
};

// Blocks by address, which is never zero. Every allocation and release passes through here, so it
// is flat arrays with linear probing, and a removal leaves no tombstone. There are several arrays,
// so that little is held twice while one grows.
class LiveBlocks {
 public:
  // These return whether a block had the address, and then fill it in. An optional would be copied
  // in wider parts than it was written, which stalls the processor.
  bool put(const Block& block, Block& old) {
    const std::uint64_t hash = hash_of(block.address);
    Shard& shard = shard_of(hash);
    if (shard.used >= shard.room) shard.grow();
    Place& place = shard.places[shard.find(block.address, hash)];
    const bool had_block = take_content(place, old);
    shard.used += !had_block;
    const bool is_plain = block.count == 1 && block.bytes < kUnusual;
    place = {block.address, is_plain ? static_cast<std::uint32_t>(block.bytes) : kUnusual,
             block.site};
    if (!is_plain) unusual_[block.address] = block;
    return had_block;
  }

  bool take(std::uint64_t address, Block& block) {
    const std::uint64_t hash = hash_of(address);
    Shard& shard = shard_of(hash);
    if (shard.used == 0) return false;
    const std::size_t at = shard.find(address, hash);
    if (!take_content(shard.places[at], block)) return false;
    shard.remove(at);
    return true;
  }

  // GCC drops a call to a function that only prefetches.
  [[gnu::always_inline]] void prefetch(std::uint64_t address) {
    const std::uint64_t hash = hash_of(address);
    const Shard& shard = shard_of(hash);
    if (shard.used != 0) __builtin_prefetch(&shard.places[shard.home_of(hash)], 1);
  }

  // Cheap, and mostly the site of the block at this address.
  Id<HeapSite> likely_site(std::uint64_t address) {
    const std::uint64_t hash = hash_of(address);
    const Shard& shard = shard_of(hash);
    return shard.used != 0 ? shard.places[shard.home_of(hash)].site : Id<HeapSite>();
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Shard& shard : shards_) {
      for (const Place& place : shard.places) {
        if (place.address != 0) visit(block_at(place));
      }
    }
  }

  // The addresses of a Windows heap's blocks, which are all multiples of 8.
  std::vector<std::uint64_t> within(std::uint64_t start, std::uint64_t size) {
    constexpr std::uint64_t kAlignment = 8;
    std::vector<std::uint64_t> found;
    if (size / kAlignment >= shards_.size() * shards_.front().places.size()) {
      for_each([&](const Block& block) {
        if (block.address - start < size) found.push_back(block.address);
      });
      return found;
    }
    for (std::uint64_t address = start; address - start < size; address += kAlignment) {
      const Shard& shard = shard_of(hash_of(address));
      if (shard.used != 0 && shard.places[shard.find(address, hash_of(address))].address != 0)
        found.push_back(address);
    }
    return found;
  }

 private:
  // In place of the size of a block that is huge or stands for others.
  static constexpr std::uint32_t kUnusual = UINT32_MAX;
  static constexpr int kShardBits = 4;

  struct Place {
    std::uint64_t address = 0;
    std::uint32_t bytes = 0;
    Id<HeapSite> site;
  };

  struct Shard {
    std::size_t home_of(std::uint64_t hash) const {
      return (hash << kShardBits >> 32) * places.size() >> 32;
    }
    std::size_t next(std::size_t at) const { return at + 1 == places.size() ? 0 : at + 1; }
    std::size_t distance(std::size_t from, std::size_t to) const {
      return to - from + (to < from ? places.size() : 0);
    }

    // Its place, or the empty one where it belongs.
    std::size_t find(std::uint64_t address, std::uint64_t hash) const {
      std::size_t at = home_of(hash);
      while (places[at].address != 0 && places[at].address != address) at = next(at);
      return at;
    }

    void remove(std::size_t hole) {
      for (std::size_t at = next(hole); places[at].address != 0; at = next(at)) {
        if (distance(home_of(hash_of(places[at].address)), at) >= distance(hole, at))
          places[std::exchange(hole, at)] = places[at];
      }
      places[hole] = {};
      --used;
    }

    void grow() {
      // Collisions cost more than empty places, for as long as the table fits the cache.
      constexpr std::size_t kCachedPlaces = 2048;
      std::vector<Place> old(places.size() < kCachedPlaces ? 2 * places.size() + 16
                                                           : places.size() * 3 / 2);
      old.swap(places);
      room = places.size() < kCachedPlaces ? places.size() / 8 : places.size() * 7 / 10;
      for (const Place& place : old) {
        if (place.address != 0) places[find(place.address, hash_of(place.address))] = place;
      }
    }

    std::vector<Place> places;
    std::size_t used = 0;
    std::size_t room = 0;
  };

  static std::uint64_t hash_of(std::uint64_t address) { return mix_hash(address, address >> 7); }
  Shard& shard_of(std::uint64_t hash) { return shards_[hash >> (64 - kShardBits)]; }

  Block block_at(const Place& place) const {
    return place.bytes == kUnusual ? unusual_.at(place.address)
                                   : Block{place.address, place.bytes, 1, place.site};
  }

  bool take_content(const Place& place, Block& block) {
    if (place.address == 0) return false;
    if (place.bytes == kUnusual) [[unlikely]] {
      block = unusual_.extract(place.address).mapped();
    } else {
      block = {place.address, place.bytes, 1, place.site};
    }
    return true;
  }

  std::array<Shard, 1 << kShardBits> shards_;
  std::unordered_map<std::uint64_t, Block> unusual_;
};

}  // namespace sonde::record
