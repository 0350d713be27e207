#pragma once

#include <unordered_map>

#include "record/preload/tracing/critical_path.h"
#include "record/preload/tracing/open_call.h"
#include "record/preload/tracing/wait_purpose.h"

namespace sonde::record {

// Finds who ended each wait, for the critical path. That is the thread which last did, during the
// wait, what such a call waits for.
class Wakers : ingest::TaskListener {
 public:
  Wakers(Recording& recording, std::int64_t period_ns)
      : TaskListener(recording.tasks()),
        tasks_(recording.tasks()),
        path_(recording, period_ns),
        purposes_(recording) {}

  CriticalPath& path() { return path_; }

  void note_spawn(const TracedEvent& event);
  void begin_thread(const TracedEvent& event, const Image& image);
  void end_thread(const TracedEvent& event, bool ends_process);
  void begin_call(const OpenCall& call);
  void end_call(const OpenCall& call, const wire::CallEnd& end, const TracedEvent& event);

 private:
  // poll() does not say who has woken it, but the read that follows does.
  struct Poll {
    model::Sample wait;
    std::int64_t start_ns = 0;
  };

  void forget_thread(model::ThreadId thread) override { polls_.erase(thread); }
  bool has_woken(WakeKey key, model::ThreadId waiter, std::int64_t since_ns) const;
  bool is_for_lock(const OpenCall& call);
  WakeKey find_waker(const OpenCall& call, const wire::CallEnd& end, std::int64_t end_ns) const;

  ingest::TaskRegistry& tasks_;
  CriticalPath path_;
  WaitPurposes purposes_;
  std::unordered_map<model::ThreadId, Poll> polls_;
  std::uint32_t command_pid_ = 0;
};

}  // namespace sonde::record
