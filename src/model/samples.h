#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/code.h"
#include "model/run.h"
#include "model/trace.h"

namespace sonde::model {

// These numbers are stored in recordings.
enum class Unit : std::uint8_t { kEvents = 0, kNanoseconds = 1, kBytes = 2 };

struct Metric {
  std::string name;
  Unit unit = Unit::kEvents;
  std::string part_of;  // the metric that sums this one with others: `cpu` for `user`; or empty

  bool operator==(const Metric&) const = default;
};

inline Metric user_metric() { return {"user", Unit::kNanoseconds, "cpu"}; }
inline Metric system_metric() { return {"system", Unit::kNanoseconds, "cpu"}; }

inline constexpr std::uint16_t kUnknownCpu = 0xffff;

struct Sample {
  StackId stack;
  ThreadId thread;
  std::int64_t time_ns = 0;
  std::int64_t value = 0;  // in the metric's unit
  std::uint16_t cpu = kUnknownCpu;
  ResourceId resource;  // none unless a traced call was about one

  bool operator==(const Sample&) const = default;
};

// The samples of one metric, as columns of equal length, in no particular order.
struct SampleTable {
  Metric metric;
  std::vector<StackId> stack;
  std::vector<ThreadId> thread;
  std::vector<std::int64_t> time_ns;
  std::vector<std::int64_t> value;
  std::vector<std::uint16_t> cpu;
  std::vector<ResourceId> resource;

  std::size_t size() const { return value.size(); }
  Sample operator[](std::size_t row) const {
    return {stack[row], thread[row], time_ns[row], value[row], cpu[row], resource[row]};
  }
  void add(const Sample& sample);
  void set(std::size_t row, const Sample& sample);
  void resize(std::size_t rows);
  void clear();
};

// Removes the rows for which `keep(sample)` is false.
template <typename Keep>
void keep_samples(SampleTable& table, Keep keep) {
  std::size_t kept = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const Sample sample = table[row];
    if (keep(sample)) table.set(kept++, sample);
  }
  table.resize(kept);
}

}  // namespace sonde::model
