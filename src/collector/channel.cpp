#include "collector/channel.h"

#include <atomic>
#include <utility>

#include "collector/java/java.h"
#include "collector/java/jvm_target.h"
#include "collector/machine.h"
#include "collector/node/node_target.h"
#include "collector/own_memory.h"
#include "collector/python/stacks.h"
#include "collector/session.h"
#include "collector/wine/process.h"
#include "collector/wine/wine.h"
#include "unwind/walker.h"

namespace sonde::collector {
namespace {

constinit unwind::RuleCache rule_cache;
constinit std::atomic<unsigned> channels_with_many_slots = 0;

// False if the arena is full.
template <const unwind::Isa& isa, typename Process, typename... Extra>
[[gnu::noinline]] bool walk(const unwind::Registers& registers, const StackBounds& bounds,
                            wire::Stream& stream, unwind::Trace& trace,
                            unwind::Shortcuts& shortcuts, RecentModules& recent,
                            std::size_t most_frames, Extra&... extra) {
  Process process(extra..., stream, bounds, registers[isa.stack_pointer], &recent);
  unwind::Walker<isa, Process> walker(process, rule_cache, trace, &shortcuts);
  if (most_frames != 0) walker.limit_frames(most_frames);
  walker.walk(registers);
  return !process.found_arena_full();
}

}  // namespace

void Channel::open(Use use) {
  is_for_traced_calls_ = use == Use::kTracedCalls;
  if (python_) python_->begin_thread();
  if (image_ == session.image) return;
  // The recorder knows the functions of a process by its image.
  close();
  const bool was_used = image_ != 0;
  image_ = session.image;
  stacks_.open(image_);
  // They would bypass find_module(), which describes each module anew for this image.
  if (was_used) {
    shortcuts_.clear();
    recent_pe_modules_.clear();
  }
  // Traced calls wait when the recorder falls behind, but samples would be lost.
  const std::uint32_t spared_blocks = is_for_traced_calls_ ? session.arena.block_count / 8 : 0;
  stream_.open({session.arena.header, session.arena.block_count - spared_blocks});
}

void Channel::close() {
  python::Stacks::destroy(std::exchange(python_, nullptr));
  if (!many_slots_) return;
  unmap_memory(std::exchange(many_slots_, nullptr), sizeof(ManySlots));
  --channels_with_many_slots;
}

// A stack that is sent again costs the program and the recorder far more than its walk.
[[gnu::noinline]] void Channel::add_slots() {
  constexpr unsigned kMostChannels = 32;
  if (is_for_traced_calls_ && !many_slots_ && channels_with_many_slots < kMostChannels) {
    many_slots_ = static_cast<ManySlots*>(map_memory(sizeof(ManySlots)));
    channels_with_many_slots += many_slots_ != nullptr;
    if (many_slots_) stacks_.use_slots(*many_slots_);
  }
}

std::uint32_t Channel::capture(const unwind::Registers& registers, const StackBounds& bounds,
                               const void* python_state) {
  if (stacks_.take_crowding()) [[unlikely]]
    add_slots();
  const python::Found* python = python::found.load(std::memory_order_acquire);
  runtime::hotspot::Vm* jvm = java::find_vm(stream_);
  if (jvm) {
    if constexpr (java::kIsPossible) {
      if (!walk<machine::kIsa, java::JvmTarget>(registers, bounds, stream_, trace_, shortcuts_,
                                                recent_modules_, most_frames_, *jvm)) {
        return kNoSlot;
      }
    }
  } else if (runtime::v8::Vm* v8 = node::find_vm(stream_)) {
    if constexpr (node::kIsPossible) {
      if (!walk<machine::kIsa, node::NodeTarget>(registers, bounds, stream_, trace_, shortcuts_,
                                                 recent_modules_, most_frames_, *v8)) {
        return kNoSlot;
      }
    }
  } else if (python && prepare_for(*python, bounds)) {
    if (!walk<machine::kIsa, unwind::WithStackPointers<OwnProcess>>(
            registers, bounds, stream_, trace_, shortcuts_, recent_modules_, most_frames_,
            python_->stack_pointers())) {
      return kNoSlot;
    }
    if (!python_->read(*python, trace_,
                       {bounds, registers[machine::kIsa.stack_pointer], python_state, most_frames_,
                        is_for_traced_calls_},
                       stream_))
      return kNoSlot;
    frames_walked_ = trace_.walked() + python_->frames_read();
    const auto mix = [&]() -> const unwind::Trace& { return python_->mix(*python, trace_); };
    return stacks_.send(python_->hash_with(trace_), mix, stream_, now);
  } else if (wine::kIsPossible && wine::presence == wine::Presence::kSupported) {
    if constexpr (wine::kIsPossible) {
      if (!walk<machine::kIsa, wine::WindowsProcess>(registers, bounds, stream_, trace_, shortcuts_,
                                                     recent_modules_, most_frames_,
                                                     recent_pe_modules_)) {
        return kNoSlot;
      }
    }
  } else if (!walk<machine::kIsa, OwnProcess>(registers, bounds, stream_, trace_, shortcuts_,
                                              recent_modules_, most_frames_)) {
    return kNoSlot;
  }
  frames_walked_ = trace_.walked();
  return stacks_.send(trace_, stream_, now);
}

// False if this thread's stacks are to be native.
bool Channel::prepare_for(const python::Found& python, const StackBounds& bounds) {
  if (!python.interpreter.is_supported) {
    python::tell_of_unknown_build(python, stream_);
    return false;
  }
  if (bounds.pthread == 0) return false;
  if (!python_) python_ = python::Stacks::make();
  return python_ != nullptr;
}

}  // namespace sonde::collector
