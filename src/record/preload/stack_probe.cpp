#include "record/preload/stack_probe.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/durations.h"
#include "record/clock.h"
#include "record/procfs.h"
#include "record/task_status.h"
#include "unwind/isas.h"

namespace sonde::record {
namespace {

constexpr std::size_t kMostProbedThreads = 16;
constexpr std::size_t kMostProbedCalls = 512;
constexpr std::size_t kProbeSize = 32 << 10;

// How unlikely it is to find a call so seldom if the ticks are right, as a natural logarithm. This
// is Chernoff's bound.
double surprise(double probes, double found, double expected) {
  const auto term = [](double seen, double due) {
    return seen > 0 ? seen * std::log(seen / due) : 0;
  };
  return probes * (term(found, expected) + term(1 - found, 1 - expected));
}

}  // namespace

void StackProbe::note_tick(model::ThreadId id, const TickHit& hit, std::uint64_t stack_pointer,
                           const LoadBiases& biases) {
  if (threads_.size() == kMostProbedThreads && !threads_.contains(id)) return;
  Watched& thread = threads_[id];
  // A thread that lost its CPU at a tick gets that tick's signal when it runs again.
  const TickHit last = std::exchange(thread.last_tick, hit);
  const std::int64_t ran_until_ns = last.time_ns + hit.cpu_ns - last.cpu_ns;
  const bool has_run_on = hit.time_ns - ran_until_ns < kernel_tick_ns() / 4;
  const std::optional<std::int64_t> looked_at_ns = std::exchange(thread.looked_at_ns, std::nullopt);
  if (looked_at_ns && (has_run_on || (thread.was_on_cpu && *looked_at_ns < ran_until_ns)))
    count_look(thread);
  thread.lowest_pointer = std::min(thread.lowest_pointer, stack_pointer);
  thread.highest_pointer = std::max(thread.highest_pointer, stack_pointer);
  ++thread.hits;

  const Table<model::Stack>& stacks = intake_.code().stacks();
  model::StackId node = stacks[hit.stack].caller;
  // The innermost call may have its return address in a register.
  if (node && unwind::kOwnIsa.has_link_register()) node = stacks[node].caller;
  thread.outermost = 0;
  for (std::size_t level = 0; node && level < kMostProbedCalls; ++level) {
    const model::LocationId site = stacks[node].location;
    node = stacks[node].caller;
    const model::Location& location = intake_.code().locations()[site];
    const auto bias = biases.find(location.module);
    if (bias == biases.end()) continue;
    const auto address = static_cast<std::uint32_t>(bias->second + location.address + 1);
    if (thread.calls.size() == kMostProbedCalls && !thread.calls.contains(address)) continue;
    Call& call = thread.calls.try_emplace(address, site).first->second;
    if (std::exchange(call.last_hit, thread.hits) != thread.hits) ++call.hits;
    if (!node) thread.outermost = address;
  }
}

void StackProbe::look(model::ThreadId id, Watched& thread, std::int64_t now_ns, bool woke_at_once) {
  const model::Thread& row = intake_.tasks()[id];
  const std::string stack = read_process_memory(row.tid, thread.lowest_pointer & ~3ULL, kProbeSize);
  thread.was_on_cpu = is_on_cpu(row.tid, row.tid);
  for (auto& [address, call] : thread.calls) call.is_on_stack = false;
  for (std::size_t at = 0; at + sizeof(std::uint32_t) <= stack.size();
       at += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    std::memcpy(&word, stack.data() + at, sizeof word);
    if (const auto call = thread.calls.find(word); call != thread.calls.end()) {
      call->second.is_on_stack = true;
    }
  }
  const auto outermost = thread.calls.find(thread.outermost);
  const bool saw_whole_stack = outermost != thread.calls.end() && outermost->second.is_on_stack;
  const std::optional<TaskStatus> status = read_task_status(row.tid, row.tid);
  thread.looked_at_ns.reset();
  if (saw_whole_stack && status && status->is_runnable && (thread.was_on_cpu || woke_at_once))
    thread.looked_at_ns = now_ns;
  ++thread.probes;
}

void StackProbe::count_look(Watched& thread) {
  const std::uint32_t hits = thread.hits - std::exchange(thread.hits_at_probe, thread.hits);
  for (auto& [address, call] : thread.calls) {
    if (!std::exchange(call.is_new, false)) {
      ++call.probes;
      call.expected += static_cast<double>(call.hits) / hits;
      call.found += call.is_on_stack;
    }
    call.hits = 0;
  }
}

void StackProbe::probe(std::int64_t now_ns) {
  // A new thread is probed more often, so that its first samples can be judged.
  constexpr std::uint32_t kEarlyProbes = 100;
  constexpr std::int64_t kEarlyGap = 12 * kMillisecond;
  constexpr std::int64_t kLaterGap = 40 * kMillisecond;
  constexpr std::int64_t kMostDelay = kMillisecond / 4;
  const std::int64_t due_ns = next_probe_ns_;
  if (threads_.empty()) next_probe_ns_ = INT64_MAX;
  if (threads_.empty() || (now_ns < due_ns && due_ns != INT64_MAX)) return;
  const std::int64_t tick_ns = kernel_tick_ns();
  std::int64_t gap_ns = tick_ns;
  const bool woke_at_once = wakes_.was_woken_at_once();
  if (now_ns >= due_ns && now_ns - due_ns < kMostDelay) {
    gap_ns = kLaterGap;
    for (auto& [id, thread] : threads_) {
      look(id, thread, now_ns, woke_at_once);
      if (thread.probes < kEarlyProbes) gap_ns = kEarlyGap;
    }
  }
  next_probe_ns_ =
      now_ns + gap_ns + std::uniform_int_distribution(-tick_ns / 2, tick_ns / 2)(random_);
  wakes_.before_sleep();
}

void StackProbe::report(TickWatch& watch) {
  constexpr std::uint32_t kFewHits = 16;
  constexpr double kLeastSurprise = 12;
  constexpr double kProbesToRemember = 400;
  std::erase_if(threads_, [](auto& entry) {
    const Watched& thread = entry.second;
    // The thread has changed stacks, or part of its stack lies beyond the probe.
    return thread.hits - thread.hits_at_report < kFewHits ||
           thread.highest_pointer - thread.lowest_pointer > kProbeSize / 2;
  });
  for (auto& [id, thread] : threads_) {
    thread.hits_at_report = thread.hits;
    for (auto& [address, call] : thread.calls) {
      // One that is never found has no return address on this stack, like a signal's frame.
      if (call.found == 0) continue;
      const double found = call.found / call.probes;
      const double expected = std::min(call.expected, call.probes) / (call.probes + 0.25);
      if (found < expected && surprise(call.probes, found, expected) > kLeastSurprise) {
        const double error = std::sqrt(found * (1 - found) / call.probes);
        watch.note_overrated(id, call.site, std::max(found - error, 0.0) / expected);
      }
      if (call.probes < kProbesToRemember) continue;
      for (double* sum : {&call.probes, &call.expected, &call.found}) *sum /= 2;
    }
  }
}

}  // namespace sonde::record
