#include "record/preload/tracing/lock_ledger.h"

#include <unordered_map>
#include <unordered_set>

#include "base/text.h"
#include "model/deadlock.h"
#include "model/warnings/ends.h"

namespace sonde::record {
namespace {

using Waiting = OpenCall::Waiting;
using CallsByThread = std::unordered_map<model::ThreadId, const OpenCall*>;

// The threads that wait in a circle, each for a lock that the next one holds.
std::unordered_set<model::ThreadId> find_deadlocked(const CallsByThread& calls) {
  // A holder that was read just before its release would make a circle that is none.
  constexpr std::int64_t kShortestStall = 20 * kMillisecond;
  const auto holder_of = [&](model::ThreadId thread) {
    const auto found = calls.find(thread);
    const bool is_stuck =
        found != calls.end() &&
        found->second->counted_until_ns - found->second->event.time_ns >= kShortestStall;
    return is_stuck ? found->second->holder : model::ThreadId();
  };
  std::unordered_set<model::ThreadId> deadlocked;
  std::unordered_map<model::ThreadId, model::ThreadId> reached_from;
  for (const auto& [start, call] : calls) {
    model::ThreadId at = start;
    while (at && reached_from.try_emplace(at, start).second) at = holder_of(at);
    if (!at || reached_from[at] != start) continue;
    while (at && deadlocked.insert(at).second) at = holder_of(at);
  }
  return deadlocked;
}

}  // namespace

LockLedger::LockLedger(Recording& recording, ResourceNames& names)
    : recording_(recording),
      names_(names),
      contention_(recording.sink().table(model::metric("lock-contention"))),
      idle_(recording.sink().table(model::metric("lock-idle"))),
      count_(recording.sink().table(model::metric("lock-count"))) {}

void LockLedger::begin(OpenCall& call, std::string_view name, const Image& image) {
  using wire::Activity;
  call.kind = classes_.kind(name);
  idle_classes_.kind(name);
  wire::CallStart start = call.start;
  if (start.activity == Activity::kCondition && image.frames.knows_any_function()) {
    if (const std::string_view lock = java_locks_.find_lock(call.event.stack); !lock.empty()) {
      call.waiting = Waiting::kContention;
      call.resource = recording_.code().resource({model::ResourceKind::kMutex, std::string(lock)});
      return;
    }
  }
  // MinGW makes its mutexes of Windows events.
  if (start.activity == Activity::kCondition && (start.flags & wire::CallStart::kLooksLikeLock) &&
      purposes_.of_stack(call.event.stack) == WaitPurpose::kLock) {
    start.activity = Activity::kMutex;
  }
  if (start.activity == Activity::kFutex) {
    const bool is_lock =
        purposes_.is_futex_of_lock(call.event.stack, start.flags & wire::CallStart::kLooksLikeLock);
    start.activity = is_lock ? Activity::kMutex : Activity::kCondition;
  }
  const bool is_idle = start.activity == Activity::kCondition || start.activity == Activity::kJoin;
  call.waiting = is_idle ? Waiting::kIdle : Waiting::kContention;
  if (start.activity == Activity::kSemaphore) {
    const WaitPurpose purpose = purposes_.of_stack(call.event.stack);
    if (purpose != WaitPurpose::kLock)
      call.waiting = purpose == WaitPurpose::kWork ? Waiting::kIdle : Waiting::kUndecided;
  }
  call.resource = names_.lock(image, start);
}

void LockLedger::add(OpenCall& call, const model::Sample& part, std::int64_t until_ns) {
  if (part.value <= 0) return;
  if (call.waiting == Waiting::kUndecided) call.undecided_ns += part.value;
  if (call.waiting == Waiting::kIdle) idle_.add(part);
  if (call.waiting != Waiting::kContention) return;
  contention_.add(part);
  blame_.owe(call.lock, call.event.process, part, until_ns);
}

void LockLedger::decide(OpenCall& call, bool is_lock) {
  if (call.waiting != Waiting::kUndecided) return;
  call.waiting = is_lock ? Waiting::kContention : Waiting::kIdle;
  const model::Sample so_far = call.sample(call.event.time_ns, std::exchange(call.undecided_ns, 0));
  (is_lock ? contention_ : idle_).spread(so_far, call.counted_until_ns);
  if (is_lock) blame_.owe(call.lock, call.event.process, so_far, call.counted_until_ns);
}

void LockLedger::end(OpenCall& call, const End& end) {
  decide(call, call.start.flags & wire::CallStart::kLooksLikeLock);
  const bool is_contention = call.waiting == Waiting::kContention;
  if (is_contention && !end.gave_up) {
    contention_.add(end.last_part);
    blame_.note_taken(call.lock, call.event, end.last_part, end.has_other_waiters);
  } else {
    add(call, end.last_part, end.time_ns);
  }
  if (!end.is_counted) return;
  model::Sample one = call.sample(end.time_ns, 1);
  one.call =
      (is_contention ? classes_ : idle_classes_).timed(call.kind, end.time_ns - call.event.time_ns);
  count_.add(one);
}

void LockLedger::settle(std::span<OpenCall* const> calls, std::optional<model::ProcessId> process) {
  CallsByThread by_thread;
  for (OpenCall* call : calls) {
    decide(*call, call->start.flags & wire::CallStart::kLooksLikeLock);
    by_thread[call->event.thread] = call;
  }
  const std::unordered_set<model::ThreadId> deadlocked = find_deadlocked(by_thread);
  std::vector<std::string> names;
  for (const OpenCall* call : calls) {
    if (!deadlocked.contains(call->event.thread)) continue;
    const model::Thread& thread = recording_.tasks()[call->event.thread];
    names.push_back(fmt::format("{} (tid {})", thread.name, thread.tid));
    model::Sample one = call->sample(call->counted_until_ns, 1);
    one.call = recording_.code().call_class(
        {model::kDeadlockedCall, call->counted_until_ns - call->event.time_ns, true});
    count_.add(one);
    blame_.pay(call->lock, by_thread[call->holder]->event, one.call);
  }
  constexpr std::size_t kMostNames = 5;
  if (!names.empty()) recording_.warn(model::warnings::kDeadlock(list_some(names, kMostNames)));

  for (const OpenCall* call : calls) {
    if (!call->holder) continue;
    const auto blocked = by_thread.find(call->holder);
    blame_.pay(call->lock, blocked != by_thread.end() ? blocked->second->event
                                                      : TracedEvent{.thread = call->holder});
  }
  blame_.pay_rest(process);
  if (process) return;
  classes_.forget_slowest();
  idle_classes_.forget_slowest();
}

void LockLedger::end_slice(std::int64_t time_ns) {
  for (SliceSums* tally : {&contention_, &idle_, &count_}) tally->end_slice();
  blame_.end_slice(time_ns);
}

}  // namespace sonde::record
