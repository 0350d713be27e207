#include "collector/withdrawal.h"

#include <algorithm>
#include <atomic>

#include "collector/brief_wait.h"
#include "collector/sample_signal.h"
#include "collector/session.h"
#include "collector/signal_queue.h"
#include "collector/signal_relay.h"
#include "collector/signal_stack.h"
#include "collector/thread.h"

namespace sonde::collector {
namespace {

std::atomic<int> set_ups;
std::atomic<bool> is_complete;

template <typename Match>
bool has_request(Match match) {
  return std::ranges::any_of(session.arena.header->asked_to_withdraw, [&](const auto& entry) {
    return match(entry.load(std::memory_order_relaxed));
  });
}

}  // namespace

ThreadSetUp::ThreadSetUp() { ++set_ups; }

ThreadSetUp::~ThreadSetUp() { --set_ups; }

void ThreadSetUp::forget_others() { set_ups = 0; }

void withdraw(wire::Obstacle reason) {
  if (session.image == 0 || is_complete) return;
  const SignalsBlocked blocked;
  Thread* const self = thread_with_our_stack();
  if (session.is_withdrawn.exchange(true)) {
    wait_briefly_until([] { return is_complete.load(); });
    return;
  }

  wait_briefly_until([] { return set_ups == 0; });
  for_each_thread([](Thread& thread) { thread.sampler.stop(); });
  silence_relays();
  // The other threads keep ours, since only a thread itself can change its stack.
  if (self) give_back_signal_stack(*self);

  // The recorder stops the task clocks, and waits for the threads that are still in our handler.
  announce_alone(wire::Withdrawal{.image = session.image,
                                  .tid = static_cast<std::uint32_t>(kernel(SYS_gettid)),
                                  .reason = reason});
  wait_for_reading();
  // Only a sandbox minds a traced call that is under way.
  if (reason == wire::Obstacle::kSandbox) {
    for_each_thread([self](Thread& thread) {
      if (&thread != self) wait_briefly_until([&] { return !thread.sampler.is_tracing(); });
    });
  }
  release_sample_signal();
  remove_overflow_guard();
  is_complete = true;
}

void withdraw_from_child() {
  if (session.is_withdrawn.exchange(true)) return;
  silence_relays();
  if (current_thread) give_back_signal_stack(*current_thread);
  release_sample_signal();
  remove_overflow_guard();
  is_complete = true;
}

bool withdraw_if_asked() {
  if (!has_request([](wire::ImageId asked) { return asked.image == session.image; })) return false;
  withdraw(wire::Obstacle::kNone);
  return true;
}

bool is_asked_to_withdraw(std::uint32_t pid) {
  return has_request([pid](wire::ImageId asked) { return asked.pid == pid; });
}

}  // namespace sonde::collector
