#include "collector/thread.h"

#include <limits.h>
#include <sys/prctl.h>

#include <atomic>
#include <string_view>

#include "collector/calls/calls.h"
#include "collector/futex_lock.h"
#include "collector/libc/musl.h"
#include "collector/libc/threads.h"
#include "collector/session.h"
#include "collector/signal_queue.h"
#include "collector/signal_stack.h"
#include "collector/tracing.h"
#include "collector/unloading.h"
#include "collector/withdrawal.h"

namespace sonde::collector {
namespace {

constinit FutexLock pool_lock;  // never taken in a signal handler
Thread* idle_threads;
std::atomic<Thread*> made_threads[127];

std::atomic<Thread*>& list_for(const void* address) {
  return made_threads[reinterpret_cast<std::uintptr_t>(address) / kSmallestPage %
                      std::size(made_threads)];
}

void remember(Thread& thread) {
  std::atomic<Thread*>& list = list_for(thread.signal_stack);
  thread.next_made = list;
  while (!list.compare_exchange_weak(thread.next_made, &thread)) continue;
}

// Signals must be blocked.
void announce_runtime_name(Thread& thread) {
  const std::string_view name = thread.runtime_name.text;
  if (!name.empty())
    announce(thread.sampler.channel().stream(), wire::ThreadName{}, name.data(), name.size());
}

// No signal can come before this has armed the timer, or the recorder has read the record.
void start_sampling(Thread& thread, bool takes_task_clock) {
  thread.tid = kernel(SYS_gettid);
  thread.sampler.channel().open();
  wire::ThreadStart start = {.cpu_ns = read_cpu_clock(kThreadCpu),
                             .ticks = read_ticks(),
                             .stack_low = thread.stack.low,
                             .stack_high = thread.stack.high,
                             .image = session.image,
                             .tid = thread.tid,
                             .takes_task_clock = takes_task_clock};
  kernel(SYS_prctl, PR_GET_NAME, start.name);
  if (!announce(thread.sampler.channel().stream(), start)) return;
  announce_runtime_name(thread);
  thread.sampler.start(thread.tid, thread.signal_stack, start.ticks);
  change_signal_mask(SIG_UNBLOCK, mask_of(libc::sample_signal()));
}

// Signals must be blocked.
void announce_end(Thread& thread, bool ends_process) {
  if (!is_recording()) return;
  wire::ThreadEnd end = {.cpu_ns = read_cpu_clock(kThreadCpu), .ends_process = ends_process};
  kernel(SYS_prctl, PR_GET_NAME, end.name);
  announce(thread.sampler.channel().stream(), end);
}

// False if the thread still needs its memory.
bool stop_sampling(Thread& thread) {
  const ThreadSetUp set_up;
  if (session.is_withdrawn) return false;
  // For good, since the task clock runs until the recorder hears of the end.
  change_signal_mask(SIG_BLOCK, mask_of(libc::sample_signal()));
  thread.sampler.stop();
  announce_end(thread, false);
  return give_back_signal_stack(thread);
}

#if defined(__x86_64__)
// Before 1.2.4, musl cancels a running thread on whatever stack pointer it has.
[[gnu::force_align_arg_pointer]]
#endif
void end_thread(void* value) {
  Thread& thread = *static_cast<Thread*>(value);
  // Staying to the last round keeps the program's own destructors in the profile.
  if (++thread.destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
    libc::call_at_thread_end(&thread);
    return;
  }
  calls::end_thread();
  if (stop_sampling(thread)) {
    current_thread = nullptr;
    release_thread(thread);
  }
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local Thread* current_thread = nullptr;

void* Scratch::reserve(std::size_t needed) {
  if (needed <= size) return memory;
  if (memory) unmap_memory(memory, size);
  memory = map_memory(2 * needed);
  size = memory ? 2 * needed : 0;
  return memory;
}

Thread* owner_of_signal_stack(const void* stack) {
  Thread* thread = list_for(stack);
  while (thread && thread->signal_stack != stack) thread = thread->next_made;
  return thread;
}

Thread* find_thread(std::uint32_t tid) {
  Thread* found = nullptr;
  for_each_thread([&](Thread& thread) { found = thread.tid == tid ? &thread : found; });
  return found;
}

std::span<std::atomic<Thread*>> thread_lists() { return made_threads; }

Thread* acquire_thread() {
  {
    const FutexLock::Held held(pool_lock);
    if (Thread* thread = idle_threads) {
      idle_threads = thread->next_idle;
      return thread;
    }
  }
  auto* thread = static_cast<Thread*>(map_memory(sizeof(Thread)));
  if (thread) remember(*thread);
  return thread;
}

void release_thread(Thread& thread) {
  thread.tid = 0;
  thread.runtime_name.text[0] = 0;
  const FutexLock::Held held(pool_lock);
  thread.next_idle = idle_threads;
  idle_threads = &thread;
}

void prepare_threads() { libc::watch_thread_ends(end_thread); }

void begin_thread(Thread& thread, const void* stack_top, std::size_t stack_size) {
  const ThreadSetUp set_up;
  if (!is_recording()) return;
  const auto top = reinterpret_cast<std::uintptr_t>(stack_top);
  thread.stack = {top - stack_size, top, pthread_self()};
  thread.roomy_stack = {thread.stack.low + WorkStack::kRoomNeeded, top};
  thread.directly_set_mask = 0;
  thread.destructor_rounds = 0;
  thread.sampler.labels().clear();
  take_over_signal_stack(thread);
  current_thread = &thread;
  libc::call_at_thread_end(&thread);
  start_sampling(thread, true);
  calls::begin_thread(thread.sampler.channel().stream());
}

void name_this_thread(const RuntimeName& name) {
  if (!current_thread || name.text[0] == 0) return;
  const SignalsBlocked blocked;
  current_thread->runtime_name = name;
  if (is_recording()) announce_runtime_name(*current_thread);
}

void begin_bare_thread(Thread& thread) {
  const ThreadSetUp set_up;
  if (!is_recording()) return;
  thread.stack = thread.roomy_stack = {};
  thread.sampler.labels().clear();
  thread.directly_set_mask = 0;
  take_over_signal_stack(thread);
  // It may be a process of its own, whose exec the recorder could not tell from its parent's.
  start_sampling(thread, false);
}

void end_bare_thread(Thread& thread) {
  if (stop_sampling(thread)) release_thread(thread);
}

void note_process_end() {
  Thread* thread = current_thread;
  if (!is_recording() || !thread || thread->tid != static_cast<std::uint32_t>(kernel(SYS_gettid))) {
    return;
  }
  look_at_memory_before_end();
  const SignalsBlocked blocked;
  announce_end(*thread, true);
}

void restart_after_fork() {
  // The other threads are gone, perhaps from the middle of using the pool.
  pool_lock.reset_after_fork();
  idle_threads = nullptr;
  for (std::atomic<Thread*>& list : made_threads) list.store(nullptr, std::memory_order_relaxed);
  ThreadSetUp::forget_others();
  forget_timers();
  forget_unloading();
  set_future_locking(false);
  Thread* thread = current_thread;
  if (thread) {
    // Even if it is not sampled, it has our signal stack.
    remember(*thread);
    thread->sampler.forget_timer();
    if (!session.is_withdrawn) thread->tid = kernel(SYS_gettid);
  }
  calls::forget_parent();
  if (session.image == 0) return;
  if (session.settings.leaves_children) session.image = 0;
  if (is_recording()) begin_forked_image();
  if (session.image == 0) withdraw_from_child();
  if (!is_recording()) return;
  if (thread) {
    start_sampling(*thread, true);
    calls::begin_thread(thread->sampler.channel().stream());
  } else if (Thread* fresh = acquire_thread()) {
    begin_thread(*fresh, nullptr, 0);
  }
}

}  // namespace sonde::collector
