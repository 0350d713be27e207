#include "collector/sample_signal.h"

#include <atomic>

#include "collector/session.h"
#include "collector/thread.h"

namespace sonde::collector {
namespace {

std::atomic<machine::SignalHandler> cancellation_handler;

void pass_to_glibc(int signal, siginfo_t* info, ucontext_t& context) {
  const machine::SignalHandler handler = cancellation_handler;
  if (!handler) return;
  // It may unwind the thread and never return, so it runs under the mask that it would have had.
  SignalMask mask = 0;
  __builtin_memcpy(&mask, &context.uc_sigmask, sizeof mask);
  change_signal_mask(SIG_SETMASK, mask | mask_of(signal));
  handler(signal, info, &context);
}

void on_signal(int signal, siginfo_t* info, void* raw_context) {
  auto& context = *static_cast<ucontext_t*>(raw_context);
  if (info->si_code == SI_TKILL) return pass_to_glibc(signal, info, context);
  if (session.is_sandboxed) return;

  const bool is_tick = info->si_code == SI_TIMER;
  Thread* thread = is_tick ? static_cast<Thread*>(info->si_value.sival_ptr) : current_thread;
  if (!thread) return;
  if (!is_recording()) {
    thread->sampler.stop();
  } else if (is_tick) {
    thread->sampler.on_tick(context, thread->stack);
  } else if (info->si_code > 0) {
    thread->sampler.on_task_clock(context, thread->stack);
  }
}

}  // namespace

void claim_sample_signal() {
  KernelAction found{};
  kernel(SYS_rt_sigaction, wire::kSampleSignal, nullptr, &found, sizeof(SignalMask));
  if (found.handler == on_signal) return;
  const auto address = reinterpret_cast<std::uintptr_t>(found.handler);
  if (address > reinterpret_cast<std::uintptr_t>(SIG_IGN)) cancellation_handler = found.handler;

  const KernelAction ours = {on_signal, SA_SIGINFO | SA_ONSTACK | SA_RESTART | kHasRestorer,
                             machine::sonde_return_from_signal, kAllSignals};
  kernel(SYS_rt_sigaction, wire::kSampleSignal, &ours, nullptr, sizeof(SignalMask));
}

}  // namespace sonde::collector
