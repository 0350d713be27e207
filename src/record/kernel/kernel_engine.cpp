#include "record/kernel/kernel_engine.h"

#include <algorithm>
#include <array>
#include <random>
#include <unordered_set>

#include "base/durations.h"
#include "model/warnings/containers.h"
#include "model/warnings/kernel_engine.h"
#include "record/cgroups.h"
#include "record/clock.h"
#include "record/descendants.h"
#include "record/kernel/decoder.h"
#include "record/kernel/elapsed_time.h"
#include "record/kernel/live_host.h"
#include "record/kernel/process_clocks.h"
#include "record/kernel/stolen_time.h"
#include "record/perf_event.h"
#include "record/procfs.h"
#include "record/task_status.h"

namespace sonde::record {
namespace kernel {
namespace {

// Short, since files and /proc are best read while the process lives. A ring that fills sooner
// wakes the recorder.
constexpr std::int64_t kPollInterval = 10 * kMillisecond;

// Waking the recorder makes a sample half as dear again, which is far less than polling costs.
bool has_runtime_to_read(const std::vector<std::uint32_t>& pids) {
  return std::ranges::any_of(with_descendants(pids), [](std::uint32_t pid) {
    const std::string maps = read_process_file(pid, "maps");
    constexpr std::array kSigns = {"/python", "/libpython",  "/libjvm.so",
                                   "/node\n", "/libnode.so", "/ntdll."};
    return std::ranges::any_of(kSigns,
                               [&](const char* sign) { return maps.find(sign) != maps.npos; });
  });
}

class RingEngine final : public KernelEngine {
 public:
  RingEngine(const Settings& settings, Recording& recording)
      : recording_(recording),
        rings_(settings.rate_hz * (1 + settings.counters.size()),
               cpus_open_to(with_descendants(settings.pids))),
        kernel_frames_(recording.code(), may_sample_kernel()),
        events_(rings_, settings.rate_hz, settings.counters, kernel_frames_.are_visible(),
                has_runtime_to_read(settings.pids)),
        periods_(uneven_period(settings.rate_hz)),
        host_(recording, settings) {
    events_.set_clock_period(periods_.period_ns());
    // These name code while they sample, and reading the symbols then would overflow the rings.
    if (settings.every_ns || settings.last_ns || settings.observer) kernel_frames_.read_symbols();
    if (settings.tracing.wall && !settings.pids.empty())
      elapsed_.emplace(recording, tasks_, stacks_);
  }

  void attach_to_command(std::uint32_t pid) override {
    has_command_ = true;
    tasks_.expect_exec(pid, pid, recording_.run().command);
    events_.attach(pid, Events::Start::kAtExec);
  }

  bool attach_at_exec(std::uint32_t pid, std::uint32_t tid) override {
    if (!events_.attach(tid, Events::Start::kAtExec)) return false;
    tasks_.expect_exec(pid, tid, {});
    process_clocks_.begin(pid);
    return true;
  }

  void cancel_exec(std::uint32_t pid) override {
    if (const auto tid = tasks_.cancel_exec(pid)) events_.detach(*tid);
  }

  // A thread that starts meanwhile inherits the events if its parent has them, and is then
  // announced by a record. The others are found by looking again.
  bool attach(std::uint32_t pid) override {
    constexpr int kMostLooks = 16;
    std::unordered_set<std::uint32_t> seen;
    process_clocks_.begin(pid);
    bool found_new = true;
    for (int look = 0; found_new && look < kMostLooks; ++look) {
      found_new = false;
      for (const std::uint32_t tid : list_threads(pid)) {
        if (!seen.insert(tid).second) continue;
        read_rings();
        if (tasks_.knows(tid) || !events_.attach(tid, Events::Start::kNow)) continue;
        tasks_.find_or_add(pid, tid, now());
        found_new = true;
      }
    }
    return tasks_.knows_process(pid);
  }

  bool samples(std::uint32_t pid) const override {
    if (tasks_.is_running_or_awaited(pid)) return true;
    if (decoder_.lost_records() == 0) return false;
    // The record of its start may be among those.
    const std::optional<TaskStatus> status = read_task_status(pid, pid);
    return status && tasks_.is_running_or_awaited(status->parent_pid);
  }

  void note_missed(model::MissedProcess process) override {
    tasks_.missed().push_back(std::move(process));
  }

  void wait(std::int64_t timeout_ns) override {
    // The clocks change turns after a wait, whose length must so have no rhythm.
    std::uniform_int_distribution length_ns(kPollInterval / 2, kPollInterval * 3 / 2);
    timeout_ns = std::min(timeout_ns, length_ns(random_));
    // A runtime's objects are read after the sample, and move on meanwhile.
    if (host_.is_reading_runtime() && !events_.wake_at_each_sample())
      return rings_.wait_for_record(timeout_ns);
    rings_.wait(timeout_ns);
  }

  void collect(std::int64_t /*horizon_ns*/) override {
    if (events_.holds_many()) close_ended_events();
    if (!periods_.wants_review()) {
      read_rings();
    } else if (periods_.review(catch_up())) {
      events_.set_clock_period(periods_.period_ns());
    }
    events_.alternate_clocks();
    if (elapsed_) elapsed_->look();
  }

  void wake() override { rings_.wake(); }

  void flush(bool /*ends_period*/) override {
    close_ended_events();
    const PeriodController::Progress progress = catch_up();
    const MachineTime meanwhile = machine_.elapsed();
    ledger_.take_out_theft(meanwhile.stolen_ns, periods_.period_ns());
    settle(without_stolen_time(progress.counted_ns, meanwhile, surveyed_time(progress.counted_ns)),
           false);
    ledger_.note_unsampled(events_.maintain_clocks());
    if (periods_.relax(progress)) events_.set_clock_period(periods_.period_ns());
    kernel_frames_.name_new_frames(false);
    warn_of_cpus_without_ring();
  }

  void finish(std::optional<std::int64_t> waited_cpu_ns) override {
    events_.stop();
    const std::int64_t counted_ns = catch_up().counted_ns;
    // A ring tells of a loss only with the next record that it has room for.
    note_losses(events_.read_losses());
    const MachineTime meanwhile = machine_.elapsed();
    const ExactTime exact =
        has_command_ && waited_cpu_ns ? ExactTime{*waited_cpu_ns, true} : surveyed_time(counted_ns);
    const std::int64_t cpu_ns = without_stolen_time(counted_ns, meanwhile, exact);
    ledger_.take_out_theft(meanwhile.stolen_ns, periods_.period_ns());
    if (exact.is_whole) ledger_.take_out_last_theft(cpu_ns);
    // The count may be the higher: the events miss the last steps of each process, and those that
    // gained privileges.
    settle(std::min(cpu_ns, counted_ns), true);
    cpu_ns_ = cpu_ns;
    decoder_.complete_counters(now());
    sum_up();
  }

  void sum_up() override {
    ledger_.warn_of_system_time(counted_ns_);
    warn_of_large_stacks();
    host_.python().warn_of_changed_stacks();
    host_.name_unreachable_code();
    kernel_frames_.name_new_frames(true);
  }

  SourceAudit audit() const override {
    return {.engine = "kernel",
            .clock = "task clock",
            .cpu_ns = cpu_ns_,
            .lost_samples = lost_samples_,
            .walks = stacks_.walks(),
            .recovered_walks = stacks_.recovered_walks(),
            .missed_processes = tasks_.missed()};
  }

 private:
  std::int64_t now() const { return recording_.now(); }

  // The processes' clocks run on while the events do not count.
  ExactTime surveyed_time(std::int64_t counted_ns) {
    const ExactTime surveyed = process_clocks_.read(tasks_);
    return {std::min(surveyed.cpu_ns, counted_ns), surveyed.is_whole};
  }

  void close_ended_events() {
    const std::vector<std::uint32_t> ended = events_.list_ended();
    if (ended.empty()) return;
    read_rings();
    for (const std::uint32_t tid : ended) events_.detach(tid);
  }

  void read_rings() {
    drain(rings_.rings(),
          [this](const perf::Record& record, int cpu) { decoder_.decode(record, cpu); });
    note_losses(decoder_.lost_records());
  }

  void note_losses(std::uint64_t total) {
    if (total <= lost_samples_) return;
    ledger_.note_lost(static_cast<std::int64_t>(total - lost_samples_) * periods_.period_ns());
    lost_samples_ = total;
    if (periods_.back_off()) events_.set_clock_period(periods_.period_ns());
  }

  // The count comes first, so that no sample within it is still unread.
  PeriodController::Progress catch_up() {
    const std::int64_t counted_ns = events_.read(events_.clock()).value;
    read_rings();
    return {counted_ns, ledger_.sampled_ns()};
  }

  void settle(std::int64_t counted_ns, bool is_last) {
    cpu_ns_ = counted_ns_ = counted_ns;
    ledger_.settle(counted_ns, periods_.period_ns(), now(), is_last);
    if (elapsed_) elapsed_->settle(now(), is_last);
    look_for_titles();
    tasks_.sweep(now());
  }

  void look_for_titles() {
    // The rings fill meanwhile, so thousands of processes take turns.
    constexpr std::size_t kThreadsInOneLook = 256;
    const std::size_t turns = tasks_.threads().size() / kThreadsInOneLook + 1;
    const std::size_t turn = title_looks_++ % turns;
    for (const auto& [tid, thread] : tasks_.threads()) {
      if (tid != thread.process->pid || thread.has_ended || tid % turns != turn) continue;
      recording_.titles().look(thread.process->row, now());
    }
  }

  void warn_of_cpus_without_ring() {
    if (rings_.left_out().empty()) return;
    for (const auto& [tid, thread] : tasks_.threads()) {
      cpu_set_t allowed;
      if (sched_getaffinity(static_cast<pid_t>(tid), sizeof allowed, &allowed) != 0) continue;
      for (const int cpu : rings_.left_out()) {
        if (CPU_ISSET(cpu, &allowed)) return recording_.warn(model::warnings::kLeftCpuset(cpu));
      }
    }
  }

  void warn_of_large_stacks() {
    const std::optional<std::uint64_t> percent = stacks_.outgrown_percent();
    if (!percent) return;
    const auto& warning = rings_.is_cramped() ? model::warnings::kStacksOutgrewLockedMemory
                                              : model::warnings::kStacksOutgrewCopy;
    recording_.warn(warning(*percent, rings_.stack_size() / 1024));
  }

  Recording& recording_;
  RingSet rings_;
  KernelFrames kernel_frames_;
  Events events_;
  PeriodController periods_;
  const MachineClock machine_;
  ProcessClocks process_clocks_;
  std::minstd_rand random_{std::random_device()()};  // for wait() alone
  LiveHost host_;
  perf::Tasks tasks_{recording_.tasks(), host_};
  perf::StackReader stacks_{recording_.code(), host_};
  TimeLedger ledger_{recording_, tasks_, events_.sees_kernel()};
  Decoder decoder_{{recording_, events_, tasks_, stacks_, kernel_frames_, ledger_, periods_}};
  std::optional<ElapsedTime> elapsed_;
  std::size_t title_looks_ = 0;
  bool has_command_ = false;
  std::int64_t cpu_ns_ = 0;
  std::int64_t counted_ns_ = 0;  // what the ledger was last settled with
  std::uint64_t lost_samples_ = 0;
};

}  // namespace
}  // namespace kernel

std::unique_ptr<KernelEngine> make_kernel_engine(const Settings& settings, Recording& recording) {
  return std::make_unique<kernel::RingEngine>(settings, recording);
}

}  // namespace sonde::record
