#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <random>
#include <unordered_map>

#include "ingest/intake.h"
#include "record/preload/tick_watch.h"
#include "record/preload/wake_watch.h"

namespace sonde::record {

// A second opinion on ticks, for when they are the only clock.
//
// A busy program whose cycle is as long as the tick is always met at one point, and looks as if it
// never left there. No other signal is safe, but the recorder can read the thread's stack at random
// times. It has no registers to walk it by. Yet a call that is under way has its return address on
// the stack, so one whose address is often missing does not last as long as the ticks say.
//
// Only a look at a thread that is running counts, and only if the recorder woke on time. The
// scheduler switches at ticks and in system calls, which are no random points of a cycle. So the
// thread must be on another CPU, or else have lost this one to the recorder's timer.
class StackProbe : ingest::TaskListener {
 public:
  // What the loader has added to the addresses of each module of a process.
  using LoadBiases = std::unordered_map<model::ModuleId, std::uint64_t>;

  explicit StackProbe(ingest::Intake& intake) : TaskListener(intake.tasks()), intake_(intake) {}

  void note_tick(model::ThreadId id, const TickHit& hit, std::uint64_t stack_pointer,
                 const LoadBiases& biases);

  // When the recorder should wake. Any thread may ask.
  std::int64_t next_probe_ns() const { return next_probe_ns_; }
  // Call this when all ticks up to `now_ns` have been noted.
  void probe(std::int64_t now_ns);
  // Tells of the calls that ticks overrate, and stops watching threads that few ticks have met.
  void report(TickWatch& watch);

 private:
  // Sums over the probes since the call was first seen.
  struct Call {
    model::LocationId site;
    double probes = 0;
    double expected = 0;  // by the ticks before each probe
    double found = 0;
    bool is_new = true;
    bool is_on_stack = false;
    std::uint32_t hits = 0;  // since the last probe that counted
    std::uint32_t last_hit = 0;
  };
  struct Watched {
    // By the low half of the return address, which words of any size have, signed or not.
    std::unordered_map<std::uint32_t, Call> calls;
    std::uint32_t outermost = 0;
    std::uint64_t lowest_pointer = UINT64_MAX;
    std::uint64_t highest_pointer = 0;
    TickHit last_tick;
    // Of a look at the stack. The next tick shows whether the thread was running then.
    std::optional<std::int64_t> looked_at_ns;
    bool was_on_cpu = false;
    std::uint32_t hits = 0;
    std::uint32_t hits_at_probe = 0;
    std::uint32_t hits_at_report = 0;
    std::uint32_t probes = 0;
  };

  void forget_thread(model::ThreadId thread) override { threads_.erase(thread); }
  void look(model::ThreadId id, Watched& thread, std::int64_t now_ns, bool woke_at_once);
  static void count_look(Watched& thread);

  ingest::Intake& intake_;
  std::unordered_map<model::ThreadId, Watched> threads_;
  WakeWatch wakes_;
  std::minstd_rand random_{std::random_device()()};
  std::atomic<std::int64_t> next_probe_ns_ = INT64_MAX;
};

}  // namespace sonde::record
