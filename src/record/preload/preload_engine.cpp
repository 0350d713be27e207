#include "record/preload/preload_engine.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/durations.h"
#include "base/error.h"
#include "base/text.h"
#include "record/clock.h"
#include "record/command.h"
#include "record/obstacles.h"
#include "record/preload/decoder.h"
#include "record/preload/shared_arena.h"

namespace sonde::record {
namespace {

// The collectors ring when they need the recorder sooner.
constexpr std::int64_t kPollInterval = 50 * kMillisecond;

// That of the collectors with the fewest hooks that will do.
const char* folder_for(const wire::TraceSettings& tracing) {
  if (tracing.locks || tracing.io || tracing.wall) return "lib/sonde/tracing";
  return tracing.heap ? "lib/sonde/heap" : "lib/sonde";
}

// The folder of the collectors, by a path that LD_PRELOAD can hold.
class CollectorFolder {
 public:
  explicit CollectorFolder(const wire::TraceSettings& tracing)
      : path_(std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
              folder_for(tracing)) {
    // The loader splits at spaces and colons, and expands dollar signs. QEMU splits at commas.
    if (path_.find_first_of(" :$,") == std::string::npos && path_.size() < wire::kMaxFolder) return;
    open_folder_ = Descriptor(open(path_.c_str(), O_PATH | O_CLOEXEC));
    path_ = fmt::format("/proc/{}/fd/{}", getpid(), open_folder_.get());
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  Descriptor open_folder_;
};

// Whether the command, if it has ended, lost its CPU at more than about every other tick.
bool was_often_preempted() {
  constexpr long kPreemptionsPerSecond = 125;
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_nivcsw >
         kPreemptionsPerSecond * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + 1);
}

class PreloadEngine final : public Engine {
 public:
  PreloadEngine(const Settings& settings, const std::string& program, Recording& recording)
      : recording_(recording),
        name_(base_name(program)),
        folder_(settings.tracing),
        arena_(settings, folder_.path()),
        clocks_(settings.period_ns()),
        weigher_(recording.builder(), settings.period_ns()),
        tracing_(settings.tracing, recording, tasks_, weigher_),
        decoder_({recording, tasks_, weigher_, clocks_, launches_, cpus_, calls_, tracing_},
                 settings.period_ns()) {
    recording.run().engine = "preload";
    if (settings.calls) arena_.ask_for_calls(calls_.emplace(recording).id());
    recording.pauses().share(arena_.arena().header->pause_switch);
    const inject::Program found = inspect_command(program, settings.command);
    const inject::Injection injection(found, environ, folder_.path(), arena_.ticket());
    // If there is no such program, exec will say why.
    if (injection.obstacle() == wire::Obstacle::kMissing) return;
    if (injection.obstacle() != wire::Obstacle::kNone) {
      const model::Warning why = explain(injection.obstacle());
      throw Error("cannot preload into {}. {} {}", program, why.cause, why.remedy);
    }
    environment_memory_.resize(inject::Injection::memory_needed(environ));
    environment_ = injection.environment(environment_memory_.data());
  }

  char* const* environment() override { return environment_; }

  void prepare_child(pid_t pid) override {
    launches_.note_launch(pid, name_, wire::Obstacle::kNone);
  }

  void collect(std::int64_t timeout_ns) override {
    arena_.wait(std::min(timeout_ns, kPollInterval));
    read_arena();
    if (cpus_.choose()) recording_.run_on(cpus_.chosen());
    tasks_.attach_clocks();
  }

  void wake() override { arena_.wake(); }

  void flush() override {
    clocks_.maintain();
    settle(false);
  }

  void finish(std::optional<std::int64_t> waited_cpu_ns) override {
    recording_.run_on(cpus_.allowed());
    read_arena();
    arena_.close();
    clocks_.detach_all();
    read_arena();
    settle(true);
    warn_of_tick_bias();
    if (!waited_cpu_ns) return;
    // A process that lost its parent is in nobody's count but our own.
    std::optional<std::int64_t>& count = recording_.run().audit.kernel_cpu_ns;
    count = std::max({*count, *waited_cpu_ns + tasks_.live_cpu_ns(), tasks_.threads_cpu_ns()});
  }

 private:
  void read_arena() {
    was_overwritten_ |= arena_.repair();
    const std::int64_t now = monotonic_ns();
    const std::int64_t now_in_profile = recording_.since_start(now);
    reader_.read(now, [&](const RawRecord& record) { decoder_.decode(record, now_in_profile); });
    arena_.offer_room();
    tracing_.catch_up(now_in_profile);
  }

  // The tick is a fair sampler only for threads whose running does not depend on it.
  void warn_of_tick_bias() {
    if (weigher_.is_thinly_sampled()) {
      recording_.warn(
          {"The program mostly ran between the kernel's ticks, so its samples are few "
           "and may be biased. The total is right.",
           clocks_.is_refused() ? "Allow perf events." : "Record with --engine kernel."});
    } else if (clocks_.is_refused() && was_often_preempted()) {
      recording_.warn(
          {"Perf events are refused, and the program competed for the CPUs. Samples then "
           "fall in step with the scheduler, which can move shares by a few points.",
           "Allow perf events, or record on a less busy machine."});
    }
  }

  void settle(bool is_last) {
    tasks_.survey(recording_.since_start(monotonic_ns()));
    weigher_.settle(is_last);
    if (calls_) calls_->read(tasks_, is_last);
    tracing_.flush(is_last);
    model::Run& run = recording_.run();
    run.clock = clocks_.is_refused() ? "CPU timers" : "task clock";
    run.audit.kernel_cpu_ns = tasks_.surveyed_cpu_ns();
    run.audit.lost_samples += arena_.arena().header->lost_samples.exchange(0);
    run.audit.missed_processes = launches_.missed(is_last);
    if (was_overwritten_ || reader_.found_damage() || decoder_.found_damage()) {
      recording_.warn(
          {"The program wrote over the memory that it shares with sonde, so samples "
           "may be missing or wrong.",
           "Look for a stray write in the program, or record with --engine kernel."});
    }
  }

  Recording& recording_;
  const std::string name_;
  const CollectorFolder folder_;
  SharedArena arena_;
  ArenaReader reader_{arena_.arena()};
  TaskClocks clocks_;
  Weigher weigher_;
  LaunchLedger launches_;
  SpareCpus cpus_;
  std::optional<CallCounters> calls_;
  Tasks tasks_{recording_, weigher_, clocks_};
  Tracing tracing_;
  Decoder decoder_;
  std::vector<char> environment_memory_;
  char* const* environment_ = environ;
  bool was_overwritten_ = false;
};

}  // namespace

wire::Obstacle preload_obstacle(const inject::Program& program) {
  const CollectorFolder folder(wire::TraceSettings{});
  return inject::Injection(program, environ, folder.path(), {}).obstacle();
}

std::unique_ptr<Engine> make_preload_engine(const Settings& settings, const std::string& program,
                                            Recording& recording) {
  return std::make_unique<PreloadEngine>(settings, program, recording);
}

}  // namespace sonde::record
