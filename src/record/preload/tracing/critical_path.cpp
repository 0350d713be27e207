#include "record/preload/tracing/critical_path.h"

#include "model/time_slices.h"

namespace sonde::record {

CriticalPath::CriticalPath(ingest::Intake& intake, std::int64_t period_ns)
    : TaskListener(intake.tasks()),
      intake_(intake),
      table_(intake.sink().table(model::metric("critical"))),
      period_ns_(period_ns) {}

PathStep CriticalPath::marker_step(model::Marker marker, model::ThreadId thread) {
  return {{.stack = intake_.code().marker_stack(marker), .thread = thread}};
}

void CriticalPath::pay(Path& path, std::int64_t& carried_ns, PathStep step) {
  step.sample.value = std::exchange(carried_ns, 0);
  step.sample.time_ns = path.until_ns - step.sample.value;
  path.history.add(step);
}

// Nothing is known of what came before a thread that has appeared from nowhere.
CriticalPath::Runner& CriticalPath::runner_of(model::ThreadId thread, std::int64_t time_ns) {
  const auto [entry, is_new] = runners_.try_emplace(thread);
  Runner& runner = entry->second;
  if (is_new) {
    runner = {{.until_ns = time_ns, .carried_waiting_ns = time_ns - start_ns_}, thread};
    PathStep step =
        marker_step(last_active_ ? model::Marker::kUnplaced : model::Marker::kStartUp, thread);
    step.has_unknown_waker = static_cast<bool>(last_active_);
    pay(runner.path, runner.path.carried_waiting_ns, step);
  }
  return runner;
}

void CriticalPath::forget_thread(model::ThreadId thread) {
  auto entry = runners_.extract(thread);
  if (entry && thread == last_active_) ended_ = std::move(entry.mapped());
}

// No later sample may stand for so long a time without one.
void CriticalPath::run_until(Runner& runner, std::int64_t time_ns) {
  Path& path = runner.path;
  if (time_ns <= path.until_ns) return;
  path.carried_running_ns += time_ns - std::exchange(path.until_ns, time_ns);
  if (path.carried_running_ns > std::max(12 * kMillisecond, 3 * period_ns_))
    pay(path, path.carried_running_ns, marker_step(model::Marker::kUnplaced, runner.thread));
}

void CriticalPath::begin_thread(const TracedEvent& event, std::initializer_list<WakeKey> origins,
                                bool begins_program) {
  const auto origin =
      std::ranges::find_if(origins, [&](WakeKey key) { return wakes_.contains(key); });
  Runner& runner = runner_of(event.thread, event.time_ns);
  runner.woken_ns = event.time_ns;
  last_active_ = event.thread;
  if (origin == origins.end()) return;
  Path& path = runner.path = wakes_[*origin].path;
  std::int64_t delay_ns = event.time_ns - std::exchange(path.until_ns, event.time_ns);
  pay(path, delay_ns,
      marker_step(begins_program ? model::Marker::kStartUp : model::Marker::kReady, event.thread));
}

// The thread may have waited for a CPU since its last sample, which counts for the code too.
void CriticalPath::note_sample(const TracedEvent& event) {
  Runner& runner = runner_of(event.thread, event.time_ns);
  Path& path = runner.path;
  last_active_ = event.thread;
  const std::int64_t longest_ns = std::max(100 * kMillisecond, 3 * period_ns_);
  if (event.time_ns - path.until_ns > longest_ns) {
    const model::Sample gap = {.time_ns = event.time_ns - period_ns_, .value = INT64_MAX};
    runner.open_wait ? wait_until_end(runner, gap, false) : run_until(runner, gap.time_ns);
  }
  if (event.time_ns > path.until_ns)
    path.carried_running_ns += event.time_ns - std::exchange(path.until_ns, event.time_ns);
  pay(path, path.carried_running_ns, {event.sample(0)});
}

void CriticalPath::note_wake(WakeKey key, const TracedEvent& event) {
  Runner& runner = runner_of(event.thread, event.time_ns);
  run_until(runner, event.time_ns);
  Runner& wake = wakes_[key] = runner;
  wake.stops_others = intake_.tasks()[event.thread].name == "VM Thread";  // a JVM's safepoints
}

void CriticalPath::note_end_of_command(const TracedEvent& event) {
  command_end_ = runner_of(event.thread, event.time_ns);
  command_end_->open_wait.reset();
}

void CriticalPath::begin_wait(const model::Sample& wait) {
  Runner& runner = runner_of(wait.thread, wait.time_ns);
  run_until(runner, wait.time_ns);
  runner.open_wait = wait;
  runner.earlier_waits_ns = runner.path.waited_ns;
  last_active_ = wait.thread;
}

std::optional<std::int64_t> CriticalPath::time_of_wake(WakeKey key, model::ThreadId waiter) const {
  const auto found = wakes_.find(key);
  if (found == wakes_.end() || found->second.thread == waiter) return std::nullopt;
  return found->second.path.until_ns;
}

// A brief wait gets a step with a probability that goes by its length.
void CriticalPath::wait_until_end(Runner& runner, const model::Sample& wait,
                                  bool has_unknown_waker) {
  Path& path = runner.path;
  const std::int64_t waited_ns = std::clamp<std::int64_t>(wait.time_ns - path.until_ns, 0,
                                                          std::max<std::int64_t>(wait.value, 0));
  path.until_ns += waited_ns;
  path.carried_waiting_ns += waited_ns;
  path.waited_ns += waited_ns;
  if (path.carried_waiting_ns > 0 &&
      waited_ns > static_cast<std::int64_t>(random_() % kMillisecond))
    pay(path, path.carried_waiting_ns, {wait.stack ? wait : *runner.open_wait, has_unknown_waker});
  run_until(runner, wait.time_ns);
}

void CriticalPath::end_wait(const model::Sample& wait, bool has_unknown_waker) {
  Runner& runner = runner_of(wait.thread, wait.time_ns);
  wait_until_end(runner, wait, has_unknown_waker);
  runner.open_wait.reset();
}

// Takes from the waker's path only the time that `path` has waited for.
void CriticalPath::add_delay(Path& path, const Path& waker) {
  std::int64_t delay_ns = waker.until_ns - path.until_ns;
  if (delay_ns <= 0) return;
  for (const PathStep& step : waker.history.last_steps(delay_ns - waker.carried_running_ns)) {
    path.history.add(step);
    delay_ns -= step.sample.value;
  }
  path.carried_running_ns += delay_ns;
  path.until_ns = waker.until_ns;
}

// Whoever holds a lock delays the others by no more than they wait for it. So what it did before
// does not count if it mostly slept, or if the waiter has itself been busy for far longer.
void CriticalPath::end_wait_by(WakeKey key, const model::Sample& wait, bool is_lock) {
  constexpr std::int64_t kFarLonger = 10;
  Runner& runner = runner_of(wait.thread, wait.time_ns);
  Path& path = runner.path;
  const Runner& waker = wakes_.at(key);
  // A sample on the way out of the call has moved the path past the wait already.
  const std::int64_t since_ns =
      std::min(path.until_ns, std::max(runner.open_wait.value_or(wait).time_ns, start_ns_));
  const std::int64_t waited_ns = std::min(path.waited_ns, runner.earlier_waits_ns);
  const std::int64_t delay_ns = waker.path.until_ns - since_ns;
  const bool is_aside = waker.path.waited_ns - waited_ns > delay_ns ||
                        since_ns - runner.woken_ns > kFarLonger * delay_ns;
  if ((is_lock || waker.stops_others) && is_aside) {
    add_delay(path, waker.path);
  } else {
    path = waker.path;
    runner.woken_ns = wait.time_ns;
  }
  end_wait(wait, false);
}

// A wake that nobody has taken keeps its path alive.
void CriticalPath::tidy(std::int64_t time_ns) {
  constexpr std::int64_t kOldWake = 3 * kSecond;
  std::erase_if(wakes_,
                [&](const auto& wake) { return wake.second.path.until_ns < time_ns - kOldWake; });
  for (auto& [thread, runner] : runners_) runner.path.history.compact();
}

// A long step is cut into rows, for the sake of timelines and filters.
void CriticalPath::write_step(const PathStep& step, std::int64_t longest_row_ns) {
  model::Sample row = step.sample;
  for (const std::int64_t end_ns = row.time_ns + row.value; row.time_ns < end_ns;
       row.time_ns += longest_row_ns) {
    row.value =
        intake_.pauses().recorded_ns(row.time_ns, std::min(row.time_ns + longest_row_ns, end_ns));
    if (row.value > 0) table_.add(row);
    if (step.has_unknown_waker) intake_.run().audit.critical_unknown_ns += row.value;
  }
}

void CriticalPath::write(std::int64_t time_ns) {
  constexpr std::int64_t kMostRowsOfStep = 500;
  const auto active = runners_.find(last_active_);
  std::optional<Runner> last = command_end_               ? command_end_
                               : active != runners_.end() ? active->second
                                                          : ended_;
  if (last) {
    if (last->open_wait) wait_until_end(*last, {.time_ns = time_ns, .value = INT64_MAX}, false);
    run_until(*last, time_ns);
    std::int64_t rest_ns = last->path.carried_running_ns + last->path.carried_waiting_ns;
    pay(last->path, rest_ns, marker_step(model::Marker::kUnplaced, last->thread));
    // Carried time has come a little late. Laid end to end, the steps fill the run exactly.
    std::int64_t at_ns = start_ns_;
    for (PathStep& step : last->path.history.steps()) {
      step.sample.time_ns = std::exchange(at_ns, at_ns + step.sample.value);
      step.sample.value = std::min(step.sample.value, time_ns - step.sample.time_ns);
      write_step(step, std::max(model::kShortestSliceNs, (time_ns - start_ns_) / kMostRowsOfStep));
    }
  }
  start_ns_ = time_ns;
  for (auto& [thread, runner] : runners_) runner.path = {.until_ns = time_ns};
  for (auto& [key, wake] : wakes_) wake.path = {.until_ns = time_ns};
  for (std::optional<Runner>* runner : {&ended_, &command_end_}) {
    if (*runner) (*runner)->path = {.until_ns = time_ns};
  }
}

}  // namespace sonde::record
