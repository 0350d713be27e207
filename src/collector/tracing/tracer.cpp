#include "collector/tracing/tracer.h"

#include <atomic>

#include "collector/modules.h"

namespace sonde::collector {
namespace {

constexpr std::size_t kMaxSpares = 64;
std::atomic<Tracer*> spares[kMaxSpares];

Tracer* take_spare() {
  for (std::atomic<Tracer*>& spare : spares) {
    if (!spare.load(std::memory_order_relaxed)) continue;
    if (Tracer* tracer = spare.exchange(nullptr)) return tracer;
  }
  return static_cast<Tracer*>(map_memory(sizeof(Tracer)));
}

}  // namespace

void TracerLease::prepare() {
  if (!tracer_) tracer_ = take_spare();
  if (!tracer_) {
    ++session.arena.header->lost_samples;
    return;
  }
  const std::uint32_t tid = thread_ ? thread_->tid : kernel(SYS_gettid);
  if (tracer_->tid == tid && tracer_->image == session.image) return;
  tracer_->channel.open(Channel::Use::kTracedCalls);
  tracer_->image = session.image;
  tracer_->tid = tid;
  tracer_->sent_labels = 0;
  tracer_->deep_frames = 0;
  tracer_->channel.limit_frames(0);
  send(wire::TraceStart{.image = session.image, .tid = tid});
}

std::uint32_t TracerLease::walk_elsewhere(const void* python_state) {
  std::uint32_t slot = Channel::kNoSlot;
  with_room([&] {
    const std::uintptr_t stack_pointer = tracer_->registers[machine::kIsa.stack_pointer];
    // Of another stack, only the page that the caller is using is sure to stay.
    const std::uintptr_t page = stack_pointer / kSmallestPage * kSmallestPage;
    const StackBounds own = thread_ ? thread_->stack : StackBounds();
    slot = walk(
        own.holds_word(stack_pointer) ? own : StackBounds{page, page + kSmallestPage, own.pthread},
        python_state);
  });
  return slot;
}

// A recursion that allocates at each level would take time by the square of its depth.
void TracerLease::note_deep_walk() {
  constexpr std::uint64_t kMostDeepFrames = 100'000'000;  // one or two seconds
  if (tracer_->deep_frames > kMostDeepFrames) return;
  tracer_->deep_frames += tracer_->channel.frames_walked();
  if (tracer_->deep_frames <= kMostDeepFrames) return;
  tracer_->channel.limit_frames(wire::kDeepTracedStack);
  send(wire::TraceGap{.cause = wire::TraceGap::kDeepStacks});
}

void TracerLease::keep_as_spare() {
  for (std::atomic<Tracer*>& spare : spares) {
    Tracer* none = nullptr;
    if (spare.compare_exchange_strong(none, tracer_)) return;
  }
  tracer_->channel.close();
  unmap_memory(tracer_, sizeof(Tracer));
}

unwind::Frame TracerLease::locate(const void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  LoadedModule module;
  Lookup lookup = Lookup::kNoModule;
  with_room([&] { lookup = find_module(number, tracer_->channel.stream(), module); });
  if (lookup != Lookup::kFound) {
    return unwind::Frame::outside_modules(number);
  }
  return unwind::Frame::in_module(module.code.module, number - module.code.start);
}

bool TracerLease::wait_for_recorder() {
  // Thousands of threads that looked often would keep the recorder from running.
  constexpr long kLongestWaitNs = 200'000'000;
  return is_recording() && wait_for_room(kLongestWaitNs);
}

}  // namespace sonde::collector
