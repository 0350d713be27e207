#include "record/kernel/kernel_engine.h"

#include <unistd.h>

#include <algorithm>
#include <unordered_set>

#include "base/durations.h"
#include "base/error.h"
#include "record/clock.h"
#include "record/kernel/decoder.h"
#include "record/kernel/stolen_time.h"
#include "record/task_status.h"

namespace sonde::record {
namespace kernel {
namespace {

// Short, since files and /proc are best read while the process lives. A ring that fills sooner
// wakes the recorder.
constexpr std::int64_t kPollInterval = 10 * kMillisecond;

class KernelEngine final : public Engine {
 public:
  KernelEngine(const Settings& settings, Recording& recording)
      : recording_(recording),
        rings_(settings.rate_hz * (1 + settings.counters.size())),
        events_(rings_, settings.rate_hz, settings.counters),
        pace_(uneven_period(settings.rate_hz)) {
    recording.run().engine = "kernel";
    recording.run().clock = "task clock";
    events_.set_clock_period(pace_.period_ns());
    if (settings.pid) attach(*settings.pid);
  }

  char* const* environment() override { return environ; }

  void prepare_child(pid_t pid) override {
    tasks_.expect_command(pid);
    events_.attach(pid, Events::Start::kAtExec);
  }

  void collect(std::int64_t timeout_ns) override {
    rings_.wait(std::min(timeout_ns, kPollInterval));
    if (!pace_.wants_review()) return read_rings();
    const Pace::Progress progress = catch_up();
    if (pace_.review(progress)) events_.set_clock_period(pace_.period_ns());
  }

  void wake() override { rings_.wake(); }

  void flush() override {
    const Pace::Progress progress = catch_up();
    settle(without_stolen_time(progress.counted_ns, machine_.elapsed(), std::nullopt), false);
    if (pace_.relax(progress)) events_.set_clock_period(pace_.period_ns());
  }

  void finish(std::optional<std::int64_t> waited_cpu_ns) override {
    events_.stop();
    const std::int64_t counted_ns = catch_up().counted_ns;
    // A ring tells of a loss only with the next record that it has room for.
    std::uint64_t lost = 0;
    for (const Source& source : events_.sources()) lost += events_.read(source).lost;
    note_losses(lost);
    const std::int64_t cpu_ns = without_stolen_time(counted_ns, machine_.elapsed(), waited_cpu_ns);
    // The count may be the higher: the events miss the last steps of each process, and those that
    // gained privileges.
    settle(std::min(cpu_ns, counted_ns), true);
    recording_.run().audit.kernel_cpu_ns = cpu_ns;
    decoder_.complete_counters(now());
    warn_of_large_stacks();
    files_.name_unreachable_code();
  }

 private:
  std::int64_t now() const { return recording_.since_start(monotonic_ns()); }

  // A thread that starts meanwhile inherits the events if its parent has them, and is then
  // announced by a record. The others are found by looking again.
  void attach(std::uint32_t pid) {
    constexpr int kMostLooks = 16;
    std::unordered_set<std::uint32_t> seen;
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
    if (tasks_.threads().empty()) throw Error("process {} has ended; name a running one", pid);
  }

  void read_rings() {
    drain(rings_.rings(), [this](const Record& record, int cpu) { decoder_.decode(record, cpu); });
    note_losses(decoder_.lost_records());
  }

  void note_losses(std::uint64_t total) {
    std::uint64_t& known = recording_.run().audit.lost_samples;
    if (total <= known) return;
    ledger_.note_unsampled(static_cast<std::int64_t>(total - known) * pace_.period_ns());
    known = total;
    if (pace_.back_off()) events_.set_clock_period(pace_.period_ns());
  }

  // The count comes first, so that no sample within it is still unread.
  Pace::Progress catch_up() {
    const std::int64_t counted_ns = events_.read(events_.clock()).value;
    read_rings();
    return {counted_ns, ledger_.sampled_ns()};
  }

  void settle(std::int64_t counted_ns, bool is_last) {
    recording_.run().audit.kernel_cpu_ns = counted_ns;
    ledger_.settle(counted_ns, now(), is_last);
    tasks_.sweep(now());
  }

  void warn_of_large_stacks() {
    constexpr std::uint64_t kToleratedPercent = 2;
    constexpr std::uint64_t kFewWalks = 5;
    const std::uint64_t cut = stacks_.outgrown_walks();
    if (cut < kFewWalks || 100 * cut <= kToleratedPercent * stacks_.walks()) return;
    recording_.warn(
        {fmt::format("{}% of the stacks were larger than the {} KiB that each sample copies, and "
                     "lack their outer frames.",
                     100 * cut / stacks_.walks(), rings_.stack_size() / 1024),
         fmt::format("{}Copies are up to 62 KiB at a lower --rate; --engine preload has no limit.",
                     rings_.is_cramped() ? "Raise ulimit -l. " : "")});
  }

  Recording& recording_;
  RingSet rings_;
  Events events_;
  Pace pace_;
  const MachineClock machine_;
  CodeFiles files_{recording_};
  Tasks tasks_{recording_, files_};
  StackReader stacks_{recording_, files_};
  TimeLedger ledger_{recording_, tasks_, events_.sees_kernel()};
  Decoder decoder_{{recording_, events_, tasks_, stacks_, ledger_, pace_}};
};

}  // namespace
}  // namespace kernel

std::unique_ptr<Engine> make_kernel_engine(const Settings& settings, Recording& recording) {
  return std::make_unique<kernel::KernelEngine>(settings, recording);
}

}  // namespace sonde::record
