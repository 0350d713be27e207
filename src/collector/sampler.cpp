#include "collector/sampler.h"

#include <algorithm>
#include <utility>

#include "collector/detours.h"
#include "collector/kernel.h"
#include "collector/libc/musl.h"
#include "collector/session.h"
#include "collector/signal_queue.h"

namespace sonde::collector {
namespace {

// Shorter than any tick. The kernel looks at CPU timers only on its tick.
constexpr long kEveryTickNs = 500'000;
// A task clock that is silent for this much user time, beyond some periods, has been taken away.
constexpr std::uint64_t kLongSilenceNs = 40'000'000;

// A tick between the two reads of read_ticks() makes one part seem to fall later.
std::uint64_t advance(std::uint64_t& last, std::uint64_t present) {
  return present > last ? present - std::exchange(last, present) : 0;
}

}  // namespace

void Sampler::start(std::uint32_t tid, void* context, const wire::Ticks& ticks) {
  state_ = {.user_ticks_ns = ticks.user_ns, .system_ticks_ns = ticks.system_ns, .random = now()};

  sigevent event{};
  event.sigev_value.sival_ptr = context;
  event.sigev_signo = libc::sample_signal();
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = static_cast<pid_t>(tid);
  if (!take_place_for_timer() ||
      kernel(SYS_timer_create, session.settings.timer_clock, &event, &timer_) != 0) {
    free_place_of_timer();
    return note_missing_timer();
  }
  has_timer_ = true;
  const itimerspec every_tick = {{.tv_nsec = kEveryTickNs}, {.tv_nsec = kEveryTickNs}};
  kernel(SYS_timer_settime, timer_, 0, &every_tick, nullptr);
}

void Sampler::stop() {
  if (!has_timer_.exchange(false)) return;
  kernel(SYS_timer_delete, timer_);
  free_place_of_timer();
}

void Sampler::on_tick(const ucontext_t& context, const StackBounds& bounds) {
  const wire::Ticks ticks = read_ticks();
  std::uint64_t user = advance(state_.user_ticks_ns, ticks.user_ns);
  const std::uint64_t system = thin_out(advance(state_.system_ticks_ns, ticks.system_ns));

  state_.silent_ns += user;
  if (state_.silent_ns > kLongSilenceNs + 4 * session.settings.period_ns) {
    state_.has_task_clock = false;
  }
  user = state_.has_task_clock ? 0 : thin_out(user);
  if (user + system > 0) {
    record({.user_ns = user, .system_ns = system, .source = wire::Sample::kTick}, context, bounds);
  }
  // On a thread's first tick, wake the recorder so that it opens a task clock. A thread that ends
  // sooner seldom costs a perf event.
  if (!std::exchange(state_.has_asked_for_task_clock, true)) wake_recorder();
}

void Sampler::on_task_clock(const ucontext_t& context, const StackBounds& bounds) {
  const std::uint64_t user_ticks = std::exchange(state_.silent_ns, 0);
  state_.has_asked_for_task_clock = true;
  const bool is_first = !std::exchange(state_.has_task_clock, true);
  record(is_first ? wire::Sample{.source = wire::Sample::kFirstTaskClock}
                  : wire::Sample{.user_ns = user_ticks, .source = wire::Sample::kTaskClock},
         context, bounds);
}

// At a rate below the tick's, a tick stands for a whole period with a matching probability.
std::uint64_t Sampler::thin_out(std::uint64_t time_ns) {
  const std::uint64_t period = session.settings.period_ns;
  if (time_ns == 0 || time_ns >= period) return time_ns;
  state_.random = unwind::extend_hash(state_.random, 1);
  return (state_.random & UINT32_MAX) * period >> 32 < time_ns ? period : 0;
}

Sampler::SentStack Sampler::find_stack(const wire::Sample& sample, const ucontext_t& context,
                                       const StackBounds& bounds) {
  const std::uint64_t period_ns = session.settings.period_ns;
  const std::uintptr_t stack_pointer = machine::register_of(context, machine::kIsa.stack_pointer);
  Throttle::Group& group = state_.throttle.group_of(
      bounds.holds_word(stack_pointer) ? bounds.high - stack_pointer : 0, sample.system_ns > 0);
  const std::uint64_t ticks_ns =
      sample.source == wire::Sample::kTick ? sample.user_ns + sample.system_ns : 0;
  const SentStack* earlier = group.repeat(std::max(ticks_ns, period_ns));
  if (earlier &&
      (earlier->slot == Channel::kNoSlot || channel_.key_at(earlier->slot) == earlier->key)) {
    return *earlier;
  }

  const std::uint64_t start_ns = now();
  unwind::Registers registers;
  machine::load_registers(context, registers);
  if constexpr (kHasDetours) {
    constexpr unsigned kPc = machine::kIsa.program_counter;
    registers.set(kPc, address_before_detour(registers[kPc]));
  }
  const std::uint32_t slot = channel_.capture(registers, bounds);
  const SentStack stack = {slot, channel_.was_recovered(),
                           slot == Channel::kNoSlot ? 0 : channel_.key_at(slot)};
  // Signals queue up during a slow walk. If each began another, the program would never run again.
  const std::uint64_t elapsed_ns = now() - start_ns;
  const bool was_slow = elapsed_ns > period_ns / 2;
  // The thread may have lost its CPU on the way.
  const std::uint64_t walk_ns = was_slow ? read_cpu_clock(kThreadCpu) - sample.cpu_ns : elapsed_ns;
  group.note_walk(stack, {channel_.frames_walked(), walk_ns, was_slow});
  return stack;
}

void Sampler::record(wire::Sample sample, const ucontext_t& context, const StackBounds& bounds) {
  sample.cpu_ns = read_cpu_clock(kThreadCpu);
  const SentStack stack = find_stack(sample, context, bounds);
  sample.slot = stack.slot;
  sample.stack_pointer = machine::register_of(context, machine::kIsa.stack_pointer);
  sample.cpu = current_cpu();
  if (stack.is_recovered) sample.flags |= wire::Sample::kIsRecovered;
  if (is_tracing_.load(std::memory_order_relaxed)) sample.flags |= wire::Sample::kIsTracing;
  const bool is_labelled = labels_.send_if_changed(channel_.stream(), state_.sent_labels);
  sample.header.time_ns = now();
  if (sample.slot == Channel::kNoSlot || !is_labelled || !channel_.stream().write(sample)) {
    ++session.arena.header->lost_samples;
  }
  if (channel_.stream().take_pressure()) wake_recorder();
}

}  // namespace sonde::collector
