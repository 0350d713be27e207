// The ways to start and to cancel a thread.

#include "collector/hooks/threads.h"

#include <mqueue.h>
#include <pthread.h>
#include <threads.h>

#include <algorithm>
#include <array>
#include <utility>

#include "collector/hooks/hook.h"
#include "collector/hooks/stand_ins.h"
#include "collector/libc/threads.h"
#include "collector/modules.h"
#include "collector/own_process.h"
#include "collector/sample_signal.h"
#include "collector/session.h"
#include "collector/signal_queue.h"
#include "collector/thread.h"
#include "collector/tracing.h"

SONDE_NEXT(pthread_create)
SONDE_NEXT(pthread_attr_getstacksize)
SONDE_NEXT(pthread_cancel)
SONDE_NEXT(thrd_create)
SONDE_NEXT(timer_create)
SONDE_NEXT(mq_notify)

namespace sonde::collector {
namespace {

// The thread-local storage of the first modules is part of each thread's stack.
std::size_t tls_above_descriptor() {
  std::size_t size = 0;
  if constexpr (machine::kHasTlsAboveDescriptor) {
    for (const ModuleFile& module : permanent_files()) {
      for (const auto& segment : module.image.segments)
        size += segment.p_type == PT_TLS ? segment.p_memsz + segment.p_align : 0;
    }
  }
  return size;
}

// How much stack lies below a thread's descriptor, which glibc puts near the top of it.
std::size_t certain_stack_size(const pthread_attr_t* attributes) {
  // Only a libc in another namespace may have threads.
  if (!next_entry_pthread_attr_getstacksize.address) return 0;
  pthread_attr_t defaults;
  if (!attributes) pthread_attr_init(&defaults);
  std::size_t size = 0;
  next_pthread_attr_getstacksize()(attributes ? attributes : &defaults, &size);
  constexpr std::size_t kDescriptorAndRounding = 2 * kSmallestPage;
  return size - std::min(size, kDescriptorAndRounding + tls_above_descriptor());
}

void begin_pthread(Thread& thread, std::size_t stack_size) {
  const ErrnoKept kept;
  begin_thread(thread, reinterpret_cast<void*>(pthread_self()), stack_size);
}

template <typename Result>
Result run_thread(void* value) {
  Thread& thread = *static_cast<Thread*>(value);
  const auto routine = reinterpret_cast<Result (*)(void*)>(thread.routine);
  void* argument = thread.argument;
  note_thread_root(__builtin_return_address(0));
  begin_pthread(thread, thread.stack_size);
  thread.stack.root_frame = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
  return routine(argument);
}

// `create(routine, argument)` returns 0 if it started the thread.
template <typename Result, typename Create>
int create_sampled(Result (*routine)(void*), void* argument, const pthread_attr_t* attributes,
                   Create create) {
  Thread* thread = is_recording() ? acquire_thread() : nullptr;
  if (!thread) return create(routine, argument);
  thread->routine = reinterpret_cast<void*>(routine);
  thread->argument = argument;
  thread->stack_size = certain_stack_size(attributes);
  if (current_thread && current_thread->name_for_child.text[0] != 0)
    thread->runtime_name = current_thread->name_for_child;
  note_spawn();
  const int result = create(run_thread<Result>, thread);
  if (result != 0) release_thread(*thread);
  return result;
}

std::uintptr_t create_in_other_libc(void* const& function, const CallWords& words) {
  auto* attributes = reinterpret_cast<const pthread_attr_t*>(words[1]);
  return create_sampled(reinterpret_cast<void* (*)(void*)>(words[2]),
                        reinterpret_cast<void*>(words[3]), attributes, [&](auto run, void* value) {
                          return reinterpret_cast<decltype(&pthread_create)>(function)(
                              reinterpret_cast<pthread_t*>(words[0]), attributes, run, value);
                        });
}

// glibc starts the threads of SIGEV_THREAD itself, and passes them only the program's value. So
// each function that is notified gets a stand-in of its own.
using Notify = void (*)(sigval);
constexpr std::size_t kMaxNotified = 32;
std::atomic<Notify> notified[kMaxNotified];

[[gnu::noinline]] void begin_notified_thread() {
  if (current_thread || !is_recording()) return;
  if (Thread* thread = acquire_thread()) begin_pthread(*thread, 0);
}

template <std::size_t... kIndices>
constexpr auto make_stand_ins(std::index_sequence<kIndices...> /*indices*/) {
  return std::array<Notify, kMaxNotified>{[](sigval value) {
    note_thread_root(__builtin_return_address(0));
    begin_notified_thread();
    notified[kIndices].load()(value);
  }...};
}
constexpr auto kStandIns = make_stand_ins(std::make_index_sequence<kMaxNotified>());

// Returns `event`, or `copy` with a stand-in.
template <typename Event>
Event* with_stand_in(Event* event, sigevent& copy) {
  if (!event || event->sigev_notify != SIGEV_THREAD || !is_recording()) return event;
  for (std::size_t index = 0; index < kMaxNotified; ++index) {
    Notify held = nullptr;
    if (notified[index].compare_exchange_strong(held, event->sigev_notify_function) ||
        held == event->sigev_notify_function) {
      copy = *event;
      copy.sigev_notify_function = kStandIns[index];
      return &copy;
    }
  }
  return event;
}

}  // namespace

void* stand_in_for_pthread_create(const link_map& caller, void* function) {
  constexpr std::size_t kMaxLibcs = 32;
  if (!libc::adopt_threads(caller, function)) return nullptr;
  claim_sample_signal();
  return StandIns<void*, kMaxLibcs, create_in_other_libc>::find_or_make(function);
}

SONDE_HOOK int pthread_create(pthread_t* id, const pthread_attr_t* attributes,
                              void* (*routine)(void*), void* argument) noexcept {
  return create_sampled(routine, argument, attributes, [&](auto run, void* value) {
    return next_pthread_create()(id, attributes, run, value);
  });
}

SONDE_HOOK int thrd_create(thrd_t* id, thrd_start_t routine, void* argument) {
  return create_sampled(routine, argument, nullptr,
                        [&](auto run, void* value) { return next_thrd_create()(id, run, value); });
}

SONDE_HOOK int timer_create(clockid_t clock, sigevent* event, timer_t* id) noexcept {
  note_queued_signal();
  sigevent copy;
  return next_timer_create()(clock, with_stand_in(event, copy), id);
}

SONDE_HOOK int mq_notify(mqd_t queue, const sigevent* event) noexcept {
  sigevent copy;
  return next_mq_notify()(queue, with_stand_in(event, copy));
}

// The first call installs glibc's handler over ours. That one ignores our signals meanwhile.
SONDE_HOOK int pthread_cancel(pthread_t id) {
  const int result = next_pthread_cancel()(id);
  if (is_recording()) claim_sample_signal();
  return result;
}

}  // namespace sonde::collector
