#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "base/durations.h"
#include "perf/host.h"
#include "record/clock.h"
#include "record/java/outside_walker.h"
#include "record/node/outside_walker.h"
#include "record/python/outside_reader.h"
#include "record/recording.h"
#include "unwind/x86/isa.h"

namespace sonde::record::kernel {

// This machine, while its processes run. It opens each file when it is first mapped, and keeps it
// open, since the file may be deleted at any time.
class LiveHost final : public perf::Host {
 public:
  LiveHost(Recording& recording, const Settings& settings)
      : recording_(recording), reads_java_(!settings.leaves_java) {}

  perf::CodeFile* open(std::uint32_t tid, const perf::CodeMapping& mapping) override;
  model::ModuleId add_module(const model::Module& module) override;
  std::string read_memory(std::uint32_t tid, std::uint64_t address, std::size_t size) override;
  std::vector<std::string> read_at_once(std::uint32_t tid,
                                        std::span<const binary::AddressRange> ranges) override;

  std::optional<perf::TaskState> find_task(std::uint32_t pid, std::uint32_t tid) override;
  std::string thread_name(std::uint32_t pid, std::uint32_t tid) override;
  std::vector<std::string> read_command(std::uint32_t pid) override;
  std::string read_maps(std::uint32_t pid, std::uint32_t tid) override;

  void recognise(model::Process& row) override;
  void note_renaming(const perf::SampledProcess& process, std::string_view name) override;
  void note_fork(const perf::SampledProcess& child, const perf::SampledProcess& parent) override {
    recording_.generated_code().note_fork(child.row, parent.row);
  }
  void note_generated_code(const perf::SampledProcess& process) override {
    recording_.generated_code().watch(process.frames, process.row);
  }
  void note_code(const perf::SampledProcess& process, const perf::Region& region,
                 const unwind::Code& code) override {
    const perf::CodeFile& file = *region.code.file;
    if (!file.is_readable()) return;
    python_.note_code(process.row, *file.binary, code, region.link_address);
    node_.note_code(process.row, file);
  }
  std::optional<unwind::Outcome> cross(const perf::Sample& sample, perf::SampledThread& thread,
                                       const unwind::Crossing& crossing) override {
    if (sample.isa != &unwind::kX86_64) return std::nullopt;
    if (const auto outcome = node_.cross(thread, crossing)) return outcome;
    return reads_java_ && crossing.frame.is_outside_modules() ? java_.cross(thread, crossing)
                                                              : std::nullopt;
  }
  const unwind::Trace* add_runtime_frames(const perf::Sample& sample, perf::SampledThread& thread,
                                          const unwind::Trace& native,
                                          const unwind::StackPointers& stack_pointers) override {
    node_.end_walk();
    return python_.add_frames({thread.row, sample.registers, sample.stack_pointer(), sample.stack,
                               native, stack_pointers},
                              thread.process->frames);
  }
  void note_live_read() override { busy_until_ns_ = monotonic_ns() + kSecond; }
  void warn(const model::Warning& warning) override { recording_.warn(warning); }

  python::OutsideReader& python() { return python_; }
  // Whether the next sample has objects that may move or die before it is read.
  bool is_reading_runtime() const {
    return python_.is_busy() || node_.is_busy() || monotonic_ns() < busy_until_ns_;
  }

  // Names the code of the files that their paths do not lead to, or no longer.
  void name_unreachable_code();

 private:
  using Identity = std::tuple<std::string, std::uint64_t, std::int64_t, std::int64_t>;

  perf::CodeFile& open_file(std::uint32_t tid, const perf::CodeMapping& mapping);
  perf::CodeFile& open_vdso(std::uint32_t tid, const perf::CodeMapping& mapping);

  Recording& recording_;
  const bool reads_java_;
  std::map<Identity, perf::CodeFile> files_;  // by path, inode, size and time of change
  perf::CodeFile narrow_vdso_;
  perf::CodeFile wide_vdso_;
  std::atomic<std::int64_t> busy_until_ns_ = 0;
  python::OutsideReader python_{recording_};
  java::OutsideWalker java_{recording_};
  node::OutsideWalker node_{recording_};
};

}  // namespace sonde::record::kernel
