#pragma once

#include <ucontext.h>

#include <atomic>
#include <cstdint>

#include "collector/channel.h"
#include "collector/labels.h"
#include "collector/walk_throttle.h"

namespace sonde::collector {

// Turns one thread's signals into samples. Two clocks raise them. The thread's own CPU timer fires
// at each kernel tick, on the way back to user space; it carries the system time, and the user time
// too until the recorder has put a task clock on the thread. That one fires once a period, in user
// code only.
class Sampler {
 public:
  // These act on the calling thread. The timer's signals carry `context`.
  void start(std::uint32_t tid, void* context, const wire::Ticks& ticks);
  void stop();
  // In the child of a fork, which inherits no timer.
  void forget_timer() { has_timer_ = false; }

  // These run in the signal handler.
  void on_tick(const ucontext_t& context, const StackBounds& bounds);
  void on_task_clock(const ucontext_t& context, const StackBounds& bounds);

  // The samples between these two are the cost of tracing. A signal handler may nest another pair,
  // so the second takes what the first has returned.
  bool begin_tracing() {
    const bool was_tracing = is_tracing_.load(std::memory_order_relaxed);
    is_tracing_.store(true, std::memory_order_relaxed);
    return was_tracing;
  }
  void end_tracing(bool was_tracing) { is_tracing_.store(was_tracing, std::memory_order_relaxed); }
  bool is_tracing() const { return is_tracing_; }

  ThreadLabels& labels() { return labels_; }

  // Others may write to it while signals are blocked.
  Channel& channel() { return channel_; }

 private:
  struct SentStack {
    std::uint32_t slot;
    bool is_recovered;
    std::uint64_t key;
  };
  using Throttle = WalkThrottle<SentStack>;

  struct State {
    bool has_asked_for_task_clock;
    bool has_task_clock;
    std::uint64_t user_ticks_ns;  // the clocks at the last tick
    std::uint64_t system_ticks_ns;
    std::uint64_t silent_ns;  // user ticks since the task clock last fired
    std::uint64_t random;
    std::uint32_t sent_labels;
    Throttle throttle;
  };

  std::uint64_t thin_out(std::uint64_t time_ns);
  SentStack find_stack(const wire::Sample& sample, const ucontext_t& context,
                       const StackBounds& bounds);
  void record(wire::Sample sample, const ucontext_t& context, const StackBounds& bounds);

  State state_;
  int timer_;
  std::atomic<bool> has_timer_;  // another thread may stop it
  std::atomic<bool> is_tracing_;
  ThreadLabels labels_;
  Channel channel_;
};

}  // namespace sonde::collector
