#pragma once

#include <memory>

#include "model/profile.h"

namespace sonde::model {

enum class MergeSamples : std::uint8_t {
  kKeepEach,
  // One row for each metric, stack and resource, so that memory does not grow with the number of
  // profiles. A row's thread, time and CPU are those of the first sample in it.
  kSumByStack,
};

// Sums profiles. Runs, processes and threads stay apart. Code that is the same shares its rows, and
// a function is also matched across builds and copies of a module that have one file name. So in
// the sum, a location may be in another build than the one that its function names.
class Merger {
 public:
  explicit Merger(MergeSamples samples);
  ~Merger();

  // `profile` must be valid. Throws an Error if it gives a metric another unit than the sum does.
  void add(const Profile& profile);
  // The sum so far. With kKeepEach, the caller may remove its samples between calls of add().
  Profile& sum();
  Profile take() &&;

 private:
  class Sum;
  std::unique_ptr<Sum> sum_;
};

}  // namespace sonde::model
