#pragma once

#include <array>
#include <cstdint>

#include "base/file.h"
#include "perf/records.h"

namespace sonde::record::kernel {

// Samples the CPU time of a thread and its descendants on one CPU.
//
// A clock with a fixed period falls in step with some program, and the kernel cannot change the
// period of the copies that threads have inherited. But it does stop and start those copies, and a
// stopped clock keeps the rest of its period. So two clocks take turns of random length: no time is
// lost, and each turn begins at a new phase of the program.
class AlternatingClock {
 public:
  struct Half {
    Descriptor event;
    std::uint64_t id = 0;
    std::int64_t period_ns = 0;
  };

  // The first is enabled, or will be at exec.
  explicit AlternatingClock(std::array<Half, 2> halves) : halves_(std::move(halves)) {}

  const std::array<Half, 2>& halves() const { return halves_; }

  // Returns the time that the sample stands for, which is none if it came out of turn.
  std::int64_t count_sample(const perf::Record& record, const perf::Sample& sample);
  bool has_had_its_turn() const { return samples_in_turn_ >= kSamplesInTurn; }
  // The offset is how far the recorder's clock is ahead of that of the records.
  void change_turns(std::int64_t clock_offset_ns);
  // A thread that starts during a change may inherit both clocks stopped. This mends that.
  void repeat_last_change();

  // For the thread itself, and for those that start from now on. It costs the thread the parts of
  // the old periods that have run.
  void set_periods(std::array<std::int64_t, 2> periods_ns);
  bool has_kept_periods_long() const { return own_samples_ >= kOwnSamplesForNewPeriods; }

 private:
  static constexpr std::uint32_t kSamplesInTurn = 4;
  static constexpr std::uint32_t kOwnSamplesForNewPeriods = 256;

  std::array<Half, 2> halves_;
  std::int64_t turn_start_ns_ = 0;
  std::uint32_t turns_ = 0;
  std::uint32_t repeated_turns_ = 0;
  std::uint32_t samples_in_turn_ = 0;
  std::uint32_t own_samples_ = 0;
};

}  // namespace sonde::record::kernel
