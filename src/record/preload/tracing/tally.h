#pragma once

#include "base/hash_index.h"
#include "model/samples.h"

namespace sonde::record {

// Sums one metric over a slice of time, by stack, thread and resource.
class Tally {
 public:
  explicit Tally(model::SampleTable& destination) : destination_(destination) {}

  // A sum has the time of its first sample.
  void add(const model::Sample& sample) {
    if (sample.value <= 0) return;
    const auto matches = [&](SumId id) {
      const model::Sample& sum = sums_[id];
      return sum.stack == sample.stack && sum.thread == sample.thread &&
             sum.resource == sample.resource;
    };
    const std::uint64_t hash =
        mix_hash(mix_hash(sample.stack.index(), sample.thread.index()), sample.resource.index());
    const SumId next(sums_.size());
    const SumId id = index_.find_or_add(hash, matches, [&] { return sums_.add(sample); });
    if (id != next) sums_[id].value += sample.value;
  }

  std::size_t size() const { return sums_.size(); }

  void end_slice() {
    for (const model::Sample& sum : sums_) destination_.add(sum);
    sums_ = {};
    index_ = {};
  }

 private:
  using SumId = Id<model::Sample>;

  model::SampleTable& destination_;
  Table<model::Sample> sums_;
  HashIndex<SumId> index_;
};

}  // namespace sonde::record
