#include "record/kernel/time_ledger.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/durations.h"
#include "model/warnings/kernel_engine.h"
#include "record/clock.h"
#include "record/task_status.h"

namespace sonde::record::kernel {

void TimeLedger::settle(std::int64_t counted_ns, std::int64_t period_ns, std::int64_t time_ns,
                        bool is_last) {
  if (!sees_kernel_) book_system_time(period_ns, time_ns, is_last);
  share_rest(counted_ns - sampled_ns_ - booked_ns_, time_ns, is_last);
  settled_at_ns_ = time_ns;
}

// A theft shorter than a period delays no sample, and so makes each stand for too much. A thread
// that lives has an exact count of its own.
void TimeLedger::take_out_theft(std::int64_t stolen_ns, std::int64_t period_ns) {
  const std::int64_t newly_stolen_ns = stolen_ns - std::exchange(stolen_ns_, stolen_ns);
  if (newly_stolen_ns <= 0) return;
  std::unordered_map<model::ThreadId, std::int64_t> unwritten_ns;
  for_each_unwritten([&](model::ThreadId row, std::int64_t& value) { unwritten_ns[row] += value; });
  // That count moves at ticks, and each of the thread's two clocks is somewhere within a period.
  const std::int64_t slack_ns = kernel_tick_ns() + 2 * period_ns;
  std::unordered_map<model::ThreadId, double> factors;
  for (auto& [tid, thread] : tasks_.threads()) {
    const auto unwritten = unwritten_ns.find(thread.row);
    if (thread.has_ended || unwritten == unwritten_ns.end() || unwritten->second <= slack_ns)
      continue;
    const std::int64_t running_ns = read_scheduler_counts(thread.process->pid, tid).running_ns;
    const std::int64_t excess_ns = std::min(
        {thread.explained_cpu_ns - running_ns - slack_ns, newly_stolen_ns, unwritten->second / 2});
    if (running_ns == 0 || excess_ns <= 0) continue;
    factors[thread.row] = 1 - static_cast<double>(excess_ns) / unwritten->second;
    thread.explained_cpu_ns -= excess_ns;
  }
  scale_unwritten(factors);
}

// Those that have ended share what is still too much.
void TimeLedger::take_out_last_theft(std::int64_t cpu_ns) {
  std::unordered_map<model::ThreadId, double> factors;
  for (const auto& [tid, thread] : tasks_.threads()) {
    if (thread.has_ended) factors[thread.row] = 1;
  }
  std::int64_t unwritten_ns = 0;
  for_each_unwritten([&](model::ThreadId row, std::int64_t& value) {
    unwritten_ns += factors.contains(row) ? value : 0;
  });
  const std::int64_t excess_ns =
      std::min({sampled_ns_ + booked_ns_ - cpu_ns, stolen_ns_, unwritten_ns / 2});
  if (excess_ns <= 0) return;
  for (auto& [row, factor] : factors) factor -= static_cast<double>(excess_ns) / unwritten_ns;
  scale_unwritten(factors);
}

void TimeLedger::scale_unwritten(const std::unordered_map<model::ThreadId, double>& factors) {
  for_each_unwritten([&](model::ThreadId row, std::int64_t& value) {
    const auto factor = factors.find(row);
    if (factor == factors.end()) return;
    sampled_ns_ -= value;
    value = std::llround(factor->second * value);
    sampled_ns_ += value;
  });
}

void TimeLedger::for_each_unwritten(
    const std::function<void(model::ThreadId, std::int64_t& value)>& visit) {
  for (const model::Metric& metric : {model::user_metric(), model::system_metric()}) {
    model::SampleTable& table = recording_.sink().table(metric);
    for (std::size_t row = 0; row < table.size(); ++row) visit(table.thread[row], table.value[row]);
  }
}

// The kernel's own split into user and system time counts ticks, which fall in step with periodic
// programs. Its sum is exact, and what samples in user space do not explain of that is system time.
void TimeLedger::book_system_time(std::int64_t period_ns, std::int64_t time_ns, bool is_last) {
  // The rings fill meanwhile, so thousands of threads take turns.
  constexpr std::size_t kThreadsInOneSurvey = 256;
  const std::size_t turns = is_last ? 1 : tasks_.threads().size() / kThreadsInOneSurvey + 1;
  std::size_t place = surveys_++;
  for (auto& [tid, thread] : tasks_.threads()) {
    if (place++ % turns != 0 || thread.has_ended) continue;
    const std::optional<TaskStatus> status = read_task_status(thread.process->pid, tid);
    // Each of the thread's two clocks is somewhere within a period.
    const std::int64_t rest_ns =
        status ? status->cpu_ns - thread.explained_cpu_ns - 2 * period_ns : 0;
    if (rest_ns <= 0) continue;
    const std::int64_t user_ns = std::min({rest_ns, lost_ns_, unsampled_user_ns_});
    lost_ns_ -= user_ns;
    unsampled_user_ns_ -= user_ns;
    book(model::user_metric(), thread, user_ns, time_ns);
    book(model::system_metric(), thread, rest_ns - user_ns, time_ns);
    thread.explained_cpu_ns += rest_ns;
  }
}

// A thread that has ended takes its own count with it. So those that ended since the last time
// share what is missing, by how long each lived since then.
void TimeLedger::share_rest(std::int64_t rest_ns, std::int64_t time_ns, bool is_last) {
  if (rest_ns <= 0) return;
  std::vector<std::pair<const perf::SampledThread*, double>> shares;
  double whole = 0;
  for (const auto& [tid, thread] : tasks_.threads()) {
    if (!thread.has_ended && !(is_last && thread.clock_samples > 0)) continue;
    const model::Thread& row = recording_.tasks()[thread.row];
    const std::int64_t end_ns = thread.has_ended ? row.end_ns : time_ns;
    const auto lived_ns =
        std::max<std::int64_t>(end_ns - std::max(row.start_ns, settled_at_ns_), 1);
    whole += shares.emplace_back(&thread, static_cast<double>(lived_ns)).second;
  }
  if (shares.empty()) return;

  const std::int64_t user_ns = sees_kernel_ ? rest_ns : std::min(rest_ns, unsampled_user_ns_);
  unsampled_user_ns_ -= user_ns;
  for (const auto& [thread, share] : shares) {
    const double fraction = share / whole;
    const std::int64_t at = thread->has_ended ? recording_.tasks()[thread->row].end_ns : time_ns;
    book(model::user_metric(), *thread, std::llround(fraction * user_ns), at);
    book(model::system_metric(), *thread, std::llround(fraction * (rest_ns - user_ns)), at);
  }
}

void TimeLedger::book(const model::Metric& metric, const perf::SampledThread& thread,
                      std::int64_t value_ns, std::int64_t time_ns) {
  if (value_ns <= 0) return;
  booked_ns_ += value_ns;
  if (metric == model::system_metric()) booked_system_ns_ += value_ns;
  recording_.tasks().note_activity(thread.row, time_ns);
  recording_.sink().table(metric).add(
      {recording_.code().marker_stack(model::Marker::kUnplaced), thread.row, time_ns, value_ns});
}

void TimeLedger::warn_of_system_time(std::int64_t counted_ns) {
  constexpr std::int64_t kNoticeablePercent = 5;
  constexpr std::int64_t kNoticeableTime = 30 * kMillisecond;
  if (booked_system_ns_ < kNoticeableTime ||
      100 * booked_system_ns_ < kNoticeablePercent * counted_ns) {
    return;
  }
  recording_.warn(model::warnings::kUnplacedSystemTime());
}

}  // namespace sonde::record::kernel
