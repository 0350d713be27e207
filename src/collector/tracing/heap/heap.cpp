#include "collector/tracing/heap/heap.h"

#include <utility>

#include "base/durations.h"
#include "collector/libc/threads.h"
#include "collector/tracing/heap/python_hooks.h"
#include "collector/tracing/heap/resident_peak.h"
#include "collector/tracing/heap/start.h"
#include "collector/tracing/tracer.h"

namespace sonde::collector {
namespace heap {

Mode mode = Mode::kUnstarted;
constinit SampledBlocks sampled_blocks;
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thread_state{};

namespace {

bool is_last_block(const void* block) {
  return block == thread_state.last_block &&
         thread_state.picker.position() == thread_state.last_position;
}

}  // namespace

bool picks(std::size_t size) {
  if (std::exchange(thread_state.is_in_new, false)) return false;
  thread_state.last_block = nullptr;
  BlockPicker& picker = thread_state.picker;
  if (mode == Mode::kOff) picker.set_position(SIZE_MAX);
  if (mode != Mode::kExact && mode != Mode::kSampled) return false;
  const bool must_see_next = awaits_python();
  if (mode == Mode::kExact) return true;
  if (!picker.is_started()) {
    picker.start(session.settings.tracing.heap_sample_bytes,
                 unwind::extend_hash(now(), reinterpret_cast<std::uintptr_t>(&picker)));
  }
  const bool is_picked = picker.picks(size);
  if (must_see_next) picker.skip_nothing();
  return is_picked;
}

void record_allocation(const void* block, std::size_t size, const void* python_state) {
  if (!block || is_last_block(block) || is_paused()) return;
  if (!session.settings.tracing.covers_block(size)) return;
  TracerLease tracer;
  if (!tracer) return;
  if (mode == Mode::kSampled) sampled_blocks.add(block);
  thread_state.last_block = block;
  thread_state.last_position = thread_state.picker.position();
  const std::uint32_t slot = tracer.capture_stack(python_state);
  const std::uint64_t time_ns = tracer.rough_time_ns();
  tracer.send_roughly_timed([=] {
    return wire::Allocation{.header = {.time_ns = time_ns},
                            .address = reinterpret_cast<std::uintptr_t>(block),
                            .size = size,
                            .slot = slot};
  });
}

bool record_release(const void* block) {
  if (!block || block == thread_state.being_deleted) return false;
  if (mode != Mode::kExact && (mode != Mode::kSampled || !sampled_blocks.remove(block)))
    return false;
  if (TracerLease tracer; tracer) {
    std::uint64_t time_ns = tracer.rough_time_ns();
    if (time_ns >= thread_state.next_look_ns) [[unlikely]] {
      look_for_resident_peak(tracer);
      time_ns = now();
      thread_state.next_look_ns = time_ns + kMillisecond;
    }
    const bool is_temporary = is_last_block(block);
    tracer.send_roughly_timed([=] {
      return wire::Release{.header = {.time_ns = time_ns},
                           .address = reinterpret_cast<std::uintptr_t>(block),
                           .is_temporary = is_temporary};
    });
  }
  return true;
}

void record_mapping(std::uintptr_t address, std::size_t size, wire::Allocation::Source source) {
  if (is_paused() && source != wire::Allocation::kReservation &&
      source != wire::Allocation::kClosing)
    return;
  TracerLease tracer;
  if (!tracer) return;
  tracer.send(wire::Allocation{
      .address = address, .size = size, .slot = tracer.capture_stack(), .source = source});
}

void record_failed_release(const void* block) {
  if (mode == Mode::kSampled) sampled_blocks.add(block);
  send_traced(wire::ReleaseFailed{});
}

}  // namespace heap

void pass_heap_calls_on() {
  heap::mode = heap::Mode::kOff;
  heap::sampled_blocks.open();
}

void start_heap_tracing() {
  // Or the children of one parent would all pick alike. It comes first, since musl allocates.
  libc::call_after_fork([] { heap::thread_state.picker = {}; });
  const bool is_sampled = session.settings.tracing.heap_sample_bytes != 0;
  if (is_sampled) heap::sampled_blocks.open();
  heap::start_peak_watch();
  heap::mode = is_sampled ? heap::Mode::kSampled : heap::Mode::kExact;
}

}  // namespace sonde::collector
