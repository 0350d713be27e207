#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "collector/channel.h"
#include "collector/session.h"
#include "collector/thread.h"
#include "wire/trace_records.h"

namespace sonde::collector {

// The channel of one thread's traced calls. It lives in mapped memory.
struct Tracer {
  Channel channel;
  std::uint32_t image;  // of its last TraceStart
  std::uint32_t tid;
  std::uint32_t sent_labels;
  std::uint64_t deep_frames;    // that have been walked in deep stacks
  unwind::Registers registers;  // where a walk starts
  char scratch[wire::kMaxTail<wire::DescriptorName>];
  WorkStack work_stack;  // for a thread that is not sampled
};

// The sole use of a Tracer, for as long as it takes to write a few records. That is the thread's
// own one, or a spare for a signal handler that has interrupted it and for a thread that is not
// sampled. It takes no lock, keeps errno, and is safe in a signal handler.
//
// When the arena is full, it waits for as long as the recorder lives.
class TracerLease {
 public:
  TracerLease() {
    // First, so that a withdrawal either is seen here or waits for this call.
    if (thread_) was_tracing_ = thread_->sampler.begin_tracing();
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (!is_recording()) return;
    if (thread_) {
      // A handler that comes between these steps puts back what it took.
      tracer_ = thread_->tracer.load(std::memory_order_relaxed);
      if (tracer_) thread_->tracer.store(nullptr, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      is_own_ = tracer_ && tracer_->tid == thread_->tid && tracer_->image == session.image;
      if (is_own_) return;
    }
    prepare();
  }
  TracerLease(const TracerLease&) = delete;
  ~TracerLease() {
    if (thread_) thread_->sampler.end_tracing(was_tracing_);
    if (thread_ && !thread_->tracer.load(std::memory_order_relaxed)) {
      thread_->tracer.store(tracer_, std::memory_order_release);
    } else if (tracer_) {
      keep_as_spare();
    }
  }

  // Nothing else may be called if this is false.
  explicit operator bool() const { return tracer_ != nullptr; }

  // The slot of the stack that leads here. The argument is that of Channel::capture().
  [[gnu::always_inline]] std::uint32_t capture_stack(const void* python_state = nullptr) {
    send_labels();
    machine::capture_registers(tracer_->registers);
    return has_room() ? walk(thread_->stack, python_state) : walk_elsewhere(python_state);
  }

  // Calls `work` where it has room, even if the caller is on a coroutine's small stack.
  template <typename Work>
  void with_room(Work work) {
    if (has_room()) return work();
    const SignalsBlocked blocked;
    (thread_ ? thread_->work_stack : tracer_->work_stack).run(work);
  }

  // An address of data, by its module if it lies in one.
  unwind::Frame locate(const void* address);

  // Stamps and writes a record.
  template <typename Record, typename... Tail>
  void send(Record record, Tail... tail) {
    wire::Stream& stream = tracer_->channel.stream();
    do {
      record.header.time_ns = now();
    } while (!stream.write(record, tail...) && wait_for_recorder());
    if (stream.take_pressure()) wake_recorder();
  }

  // Up to a tick early. The recorder relies on true stamps to order two streams.
  std::uint64_t rough_time_ns() const {
    const std::uint64_t rough_ns = is_own_ ? roughly_now() : 0;
    return rough_ns != 0 ? rough_ns : now();
  }

  // Writes the record that `make()` returns, which is frequent and has a rough time. At the start
  // of a block it needs a true one.
  template <typename Make>
  [[gnu::always_inline]] void send_roughly_timed(Make make) {
    if (!tracer_->channel.stream().append(make)) [[unlikely]]
      send(make());
  }

  std::span<char> scratch() { return tracer_->scratch; }

 private:
  // A lease lies on the stack. Nothing is known of the stack of a thread that is not sampled.
  bool has_room() const {
    return thread_ && thread_->roomy_stack.holds_word(reinterpret_cast<std::uintptr_t>(this));
  }

  [[gnu::always_inline]] std::uint32_t walk(const StackBounds& bounds, const void* python_state) {
    while (true) {
      const std::uint32_t slot = tracer_->channel.capture(tracer_->registers, bounds, python_state);
      if (tracer_->channel.frames_walked() > wire::kDeepTracedStack) [[unlikely]]
        note_deep_walk();
      if (slot != Channel::kNoSlot || !wait_for_recorder()) return slot;
    }
  }

  void send_labels() {
    if (!thread_) return;
    const ThreadLabels& labels = thread_->sampler.labels();
    while (!labels.send_if_changed(tracer_->channel.stream(), tracer_->sent_labels) &&
           wait_for_recorder()) {
    }
  }

  std::uint32_t walk_elsewhere(const void* python_state);
  void note_deep_walk();
  void prepare();
  void keep_as_spare();
  static bool wait_for_recorder();

  Thread* const thread_ = current_thread;
  Tracer* tracer_ = nullptr;
  bool is_own_ = false;
  bool was_tracing_ = false;
};

template <typename Record>
void send_traced(const Record& record) {
  if (TracerLease tracer; tracer) tracer.send(record);
}

}  // namespace sonde::collector
