#include "record/preload/tracing/wakers.h"

namespace sonde::record {
namespace {

enum class Deed : std::uint8_t { kSpawn = 1, kThreadEnd, kChildEnd, kAnyEnd, kConnect };

WakeKey key_of(Deed deed, std::uint32_t pid = 0) {
  return mix_hash(static_cast<std::uint64_t>(deed), pid);
}

// A reader waits for data, and a writer for room.
WakeKey room_in(WakeKey channel) { return ~channel; }

}  // namespace

void Wakers::note_spawn(const TracedEvent& event) {
  path_.note_wake(key_of(Deed::kSpawn, tasks_[event.process].pid), event);
}

// A program comes from an exec in its own process, or else from its parent.
void Wakers::begin_thread(const TracedEvent& event, const Image& image) {
  if (command_pid_ == 0) command_pid_ = image.pid;
  const bool is_first = image.streams.size() == 1;
  const WakeKey own = key_of(Deed::kSpawn, image.pid);
  const WakeKey parent = is_first ? key_of(Deed::kSpawn, tasks_[event.process].parent_pid) : own;
  path_.begin_thread(event, {own, parent}, is_first);
}

void Wakers::end_thread(const TracedEvent& event, bool ends_process) {
  const model::Process& process = tasks_[event.process];
  if (!ends_process) return path_.note_wake(key_of(Deed::kThreadEnd, process.pid), event);
  path_.note_wake(key_of(Deed::kChildEnd, process.parent_pid), event);
  path_.note_wake(key_of(Deed::kAnyEnd), event);
  if (process.pid == command_pid_) path_.note_end_of_command(event);
}

void Wakers::begin_call(const OpenCall& call) {
  const std::uint8_t flags = call.start.flags;
  if (flags & wire::CallStart::kConnects) path_.note_wake(key_of(Deed::kConnect), call.event);
  if (call.channel && (flags & wire::CallStart::kWrites))
    path_.note_wake(call.channel.outgoing, call.event);
  if (call.channel && (flags & wire::CallStart::kReads))
    path_.note_wake(room_in(call.channel.incoming), call.event);
  path_.begin_wait(call.sample(call.event.time_ns, 0));
}

bool Wakers::has_woken(WakeKey key, model::ThreadId waiter, std::int64_t since_ns) const {
  return key != 0 && path_.time_of_wake(key, waiter) >= since_ns;
}

// Zero if there is none.
WakeKey Wakers::find_waker(const OpenCall& call, const wire::CallEnd& end,
                           std::int64_t end_ns) const {
  // The kernel takes a while to take a large process apart.
  constexpr std::int64_t kLongestExit = 250 * kMillisecond;
  const auto if_woken = [&](WakeKey key, std::int64_t since_ns = 0) {
    return has_woken(key, call.event.thread, std::max(call.event.time_ns, since_ns)) ? key : 0;
  };
  const std::uint32_t pid = tasks_[call.event.process].pid;
  const std::uint8_t flags = call.start.flags;
  const WakeKey child = key_of(Deed::kChildEnd, pid);
  switch (call.start.activity) {
    case wire::Activity::kJoin:
      return end.gave_up ? 0 : if_woken(key_of(Deed::kThreadEnd, pid));
    case wire::Activity::kChild:
      return if_woken(child);
    case wire::Activity::kPoll:
    case wire::Activity::kOtherWait:
      return end.gave_up ? 0 : if_woken(child, end_ns - kLongestExit);
    case wire::Activity::kIo:
      break;
    default:
      return end.gave_up ? 0 : if_woken(call.lock);
  }
  if (flags & wire::CallStart::kAccepts) return if_woken(key_of(Deed::kConnect));
  if (!call.channel) return 0;
  if (flags & wire::CallStart::kWrites) return if_woken(room_in(call.channel.outgoing));
  if (const WakeKey writer = if_woken(call.channel.incoming)) return writer;
  // The end of a process closes its pipes, and interrupts its parent.
  return end.bytes_read == 0 ? if_woken(key_of(Deed::kAnyEnd), end_ns - kLongestExit) : 0;
}

bool Wakers::is_for_lock(const OpenCall& call) {
  using enum wire::Activity;
  const bool looks_like_lock = (call.start.flags & wire::CallStart::kLooksLikeLock) != 0;
  switch (call.start.activity) {
    case kMutex:
    case kReadWriteLock:
    case kGil:
    case kJavaMonitor:
    case kOpenMpCritical:
      return true;
    case kFutex:
      return purposes_.is_futex_of_lock(call.event.stack, looks_like_lock);
    case kSemaphore:
      return purposes_.of_stack(call.event.stack) == WaitPurpose::kLock;
    case kCondition:  // which Java's own locks wait on
      return call.waiting == OpenCall::Waiting::kContention;
    default:
      return false;
  }
}

void Wakers::end_call(const OpenCall& call, const wire::CallEnd& end, const TracedEvent& event) {
  // The clocks of a call that has not slept differ by less than this.
  constexpr std::int64_t kShortestSleep = 2 * kMicrosecond;
  constexpr std::int64_t kLongestDispatch = 2 * kMillisecond;
  const wire::Activity activity = call.start.activity;
  const auto cpu_ns = static_cast<std::int64_t>(end.cpu_ns - call.start.cpu_ns);
  const model::Sample wait = call.sample(
      event.time_ns, event.time_ns - call.event.time_ns - std::max<std::int64_t>(cpu_ns, 0));
  const bool has_slept = wait.value >= kShortestSleep;

  if (const WakeKey waker = has_slept ? find_waker(call, end, event.time_ns) : 0) {
    path_.end_wait_by(waker, wait, is_for_lock(call));
  } else {
    const bool needs_waker =
        activity < wire::Activity::kIo || activity == wire::Activity::kChild || call.channel;
    path_.end_wait(wait, has_slept && needs_waker && !end.gave_up);
  }

  if (activity == wire::Activity::kPoll && has_slept && !end.gave_up) {
    polls_[event.thread] = {wait, call.event.time_ns};
  } else if (const auto poll = polls_.find(event.thread); poll != polls_.end()) {
    const WakeKey source = call.start.flags & wire::CallStart::kAccepts ? key_of(Deed::kConnect)
                           : call.start.flags & wire::CallStart::kReads ? call.channel.incoming
                                                                        : 0;
    const bool is_stale = event.time_ns - poll->second.wait.time_ns > kLongestDispatch;
    const bool is_explained = !is_stale && has_woken(source, event.thread, poll->second.start_ns);
    if (is_explained) path_.end_wait_by(source, poll->second.wait);
    if (is_stale || is_explained) polls_.erase(poll);
  }
}

}  // namespace sonde::record
