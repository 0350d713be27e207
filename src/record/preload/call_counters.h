#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "record/preload/tasks.h"
#include "wire/counters.h"

namespace sonde::record {

// Makes and owns the memory in which the collectors count calls, and turns it into samples.
class CallCounters {
 public:
  explicit CallCounters(Recording& recording);
  CallCounters(const CallCounters&) = delete;
  ~CallCounters();

  int id() const { return id_; }

  // False if the record makes no sense.
  bool add(const wire::CallCounter& record, std::uint32_t stream, StreamState& state);

  // Adds a sample for each counter that has risen since the last time.
  void read(Tasks& tasks, bool is_last);

 private:
  struct Counter {
    std::uint32_t index;
    model::StackId stack;
    std::uint64_t seen = 0;
  };
  // A later thread may take over the stream.
  using Owner = std::pair<std::uint32_t, model::ThreadId>;

  void warn_of_gaps();

  Recording& recording_;
  model::SampleTable& samples_;
  int id_ = -1;
  wire::Counters* shared_;
  std::map<Owner, std::vector<Counter>> counters_;
  bool has_counted_ = false;
};

}  // namespace sonde::record
