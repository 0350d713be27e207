#pragma once

#include <memory>
#include <vector>

#include "model/samples.h"

namespace sonde::record {

// A stretch of a critical path. Its sample starts at its time, and lasts for its value.
struct PathStep {
  model::Sample sample;
  bool has_unknown_waker = false;
};

// The steps that have led to some moment. A copy shares them, so one costs the same however long
// the path is, and the steps that no path leads through any more are freed.
class PathHistory {
 public:
  void add(const PathStep& step);
  // Joins the parts that nobody else shares, and sums up those that have grown long.
  void compact();
  std::vector<PathStep> steps() const;
  // The steps of so much time at its end.
  std::vector<PathStep> last_steps(std::int64_t duration_ns) const;

 private:
  struct Part {
    ~Part();

    std::shared_ptr<Part> before;
    std::vector<PathStep> steps;
    std::size_t size_when_summed = 0;
  };

  static void sum_up(Part& part);

  std::shared_ptr<Part> last_;
};

}  // namespace sonde::record
