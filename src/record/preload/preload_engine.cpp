#include "record/preload/preload_engine.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/durations.h"
#include "model/warnings/preload_engine.h"
#include "model/warnings/signals.h"
#include "record/clock.h"
#include "record/preload/decoder.h"
#include "record/preload/shared_arena.h"

namespace sonde::record {
namespace {

// The collectors ring when they need the recorder sooner.
constexpr std::int64_t kPollInterval = 50 * kMillisecond;

// Whether the command, if it has ended, lost its CPU at more than about every other tick.
bool was_often_preempted() {
  constexpr long kPreemptionsPerSecond = 125;
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_nivcsw >
         kPreemptionsPerSecond * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + 1);
}

class ArenaEngine final : public PreloadEngine {
 public:
  ArenaEngine(const Settings& settings, const std::string& collector_folder, Recording& recording,
              HandOver& hand_over)
      : recording_(recording),
        books_cpu_time_(!settings.asks_for_kernel_engine()),
        needs_task_clocks_(books_cpu_time_ || settings.tracing.wall),
        arena_(settings, collector_folder),
        clocks_(settings.period_ns()),
        weigher_(recording, settings.period_ns(), kernel_tick_ns()),
        tracing_(settings, recording, tasks_, weigher_),
        departures_(recording, tasks_, launches_, hand_over, arena_.ticket().arena_id),
        precautions_(recording, tasks_, clocks_, departures_, *arena_.arena().header),
        samples_({recording, tasks_, weigher_, probe_, clocks_, precautions_, cpus_, tracing_},
                 settings.period_ns()),
        decoder_({recording, tasks_, samples_, launches_, departures_, precautions_, calls_,
                  tracing_, files_},
                 settings.period_ns()) {
    if (settings.calls) arena_.ask_for_calls(calls_.emplace(recording).id());
    recording.pauses().share(arena_.arena().header->pause_switch);
  }

  inject::Ticket ticket() const override { return arena_.ticket(); }

  void expect_command(std::uint32_t pid, std::string name) override {
    launches_.note_launch(pid, std::move(name));
  }

  bool knows(std::uint32_t pid) const override { return departures_.knows(pid); }

  bool look_for_strays(const std::map<std::uint32_t, std::int64_t>& processes) override {
    return departures_.look_for_strays(processes);
  }

  void wait(std::int64_t timeout_ns) override {
    const std::int64_t until_probe_ns =
        std::max<std::int64_t>(probe_.next_probe_ns() - recording_.now(), 0);
    arena_.wait(std::min({timeout_ns, kPollInterval, until_probe_ns}));
  }
  void wake() override { arena_.wake(); }

  void collect(std::int64_t horizon_ns) override {
    read_arena(horizon_ns);
    clocks_.vary_periods();
    probe_.probe(recording_.since_start(horizon_ns));
    if (cpus_.choose()) recording_.run_on(cpus_.chosen());
    if (needs_task_clocks_) tasks_.attach_clocks();
  }

  void flush(bool ends_period) override {
    clocks_.maintain();
    precautions_.maintain();
    settle(false, ends_period);
  }

  void finish(std::optional<std::int64_t> /*waited_cpu_ns*/) override {
    recording_.run_on(cpus_.allowed());
    read_arena(monotonic_ns());
    arena_.close();
    clocks_.detach_all();
    read_arena(monotonic_ns());
    settle(true, true);
    sum_up();
  }

  void sum_up() override {
    files_.name_unreachable_code();
    if (needs_task_clocks_) warn_of_tick_bias();
  }

  SourceAudit audit() const override {
    const char* clock = clocks_.is_refused() ? "CPU timers" : "task clock";
    return {.engine = "preload",
            .clock = books_cpu_time_ ? clock : "",
            // The threads' own clocks also tell of processes that no survey has reached.
            .cpu_ns = std::max(tasks_.surveyed_cpu_ns(), weigher_.booked_cpu_ns()),
            .live_cpu_ns = tasks_.live_cpu_ns(),
            .lost_samples = lost_samples_,
            .walks = samples_.walks(),
            .recovered_walks = samples_.recovered_walks(),
            .missed_processes = launches_.missed(has_finished_)};
  }

 private:
  void read_arena(std::int64_t horizon_ns) {
    was_overwritten_ |= arena_.repair();
    const std::int64_t now_in_profile = recording_.since_start(horizon_ns);
    reader_.read(horizon_ns,
                 [&](const RawRecord& record) { decoder_.decode(record, now_in_profile); });
    arena_.end_reading();
    tracing_.catch_up(now_in_profile);
  }

  // The tick is a fair sampler only for threads whose running does not depend on it.
  void warn_of_tick_bias() {
    namespace warnings = model::warnings;
    if (clocks_.has_lacked_room()) recording_.warn(warnings::kShortSignalQueue());
    if (weigher_.tick_watch().warn(weigher_.booked_cpu_ns())) return;
    if (weigher_.is_thinly_sampled()) {
      recording_.warn(clocks_.is_refused() ? warnings::kRanBetweenTicksWithoutPerf()
                                           : warnings::kRanBetweenTicks());
    } else if (clocks_.is_refused() && was_often_preempted()) {
      recording_.warn(warnings::kInStepWithScheduler());
    }
  }

  void settle(bool is_last, bool ends_period) {
    has_finished_ = is_last;
    for (const std::uint32_t pid : tasks_.survey(recording_.now())) launches_.forget_starts(pid);
    probe_.report(weigher_.tick_watch());
    const std::vector<Weigher::Estimate> samples =
        weigher_.settle(is_last, !ends_period && !tracing_.counts_wall_time());
    for (const Weigher::Estimate& weighed : samples) {
      if (weighed.is_booked) (weighed.is_system ? system_ : user_).add(weighed.sample);
    }
    if (calls_) calls_->read(tasks_, is_last);
    tracing_.flush(samples, is_last, ends_period);
    lost_samples_ += arena_.arena().header->lost_samples.exchange(0);
    if (was_overwritten_ || reader_.found_damage() || decoder_.found_damage()) {
      recording_.warn(model::warnings::kArenaOverwritten());
    }
  }

  Recording& recording_;
  const bool books_cpu_time_;
  const bool needs_task_clocks_;
  model::SampleTable& user_ = recording_.sink().table(model::user_metric());
  model::SampleTable& system_ = recording_.sink().table(model::system_metric());
  SharedArena arena_;
  ArenaReader reader_{arena_.arena()};
  TaskClocks clocks_;
  Weigher weigher_;
  StackProbe probe_{recording_};
  LaunchLedger launches_;
  SpareCpus cpus_;
  std::optional<CallCounters> calls_;
  Tasks tasks_{recording_, weigher_, clocks_, books_cpu_time_};
  Tracing tracing_;
  Departures departures_;
  ModuleFiles files_{recording_};
  Precautions precautions_;
  CpuSamples samples_;
  Decoder decoder_;
  std::uint64_t lost_samples_ = 0;
  bool was_overwritten_ = false;
  bool has_finished_ = false;
};

}  // namespace

std::unique_ptr<PreloadEngine> make_preload_engine(const Settings& settings,
                                                   const std::string& collector_folder,
                                                   Recording& recording, HandOver& hand_over) {
  return std::make_unique<ArenaEngine>(settings, collector_folder, recording, hand_over);
}

}  // namespace sonde::record
