#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "perf/process.h"
#include "unwind/crossing.h"

namespace sonde::perf {

struct TaskState {
  std::uint32_t parent_pid = 0;
  bool is_exiting = false;
  std::int64_t cpu_ns = 0;
};

// The machine that the records come from: its files, its /proc and the memory of its processes. For
// a file of records, the processes are gone and all answers about them are empty.
class Host {
 public:
  virtual ~Host() = default;

  // Null for code that no file backs. Any thread of the process will do.
  virtual CodeFile* open(std::uint32_t tid, const CodeMapping& mapping) = 0;
  // A stack has passed through a file for the first time.
  virtual model::ModuleId add_module(const model::Module& module) = 0;
  // Empty unless all of it can be read.
  virtual std::string read_memory(std::uint32_t tid, std::uint64_t address, std::size_t size) = 0;
  // The same for several ranges, which are read one right after the other.
  virtual std::vector<std::string> read_at_once(std::uint32_t /*tid*/,
                                                std::span<const binary::AddressRange> /*ranges*/) {
    return {};
  }

  virtual std::optional<TaskState> find_task(std::uint32_t pid, std::uint32_t tid) = 0;
  virtual std::string thread_name(std::uint32_t pid, std::uint32_t tid) = 0;
  virtual std::vector<std::string> read_command(std::uint32_t pid) = 0;
  // The text of /proc/PID/maps.
  virtual std::string read_maps(std::uint32_t pid, std::uint32_t tid) = 0;

  // For whoever knows a better name for a process than that of its program, as under Wine. It is
  // about to be added, or its main thread has got a new name.
  virtual void recognise(model::Process& /*row*/) {}
  virtual void note_renaming(const SampledProcess& /*process*/, std::string_view /*name*/) {}

  // For whoever names generated code.
  virtual void note_fork(const SampledProcess& child, const SampledProcess& parent) = 0;
  virtual void note_generated_code(const SampledProcess& process) = 0;

  // For whoever reads a runtime's frames from the live process. A stack of the process has passed
  // through this code for the first time.
  virtual void note_code(const SampledProcess& /*process*/, const Region& /*region*/,
                         const unwind::Code& /*code*/) {}
  // A walk has reached code without unwind data. None if it is of no runtime that is known.
  virtual std::optional<unwind::Outcome> cross(const Sample& /*sample*/, SampledThread& /*thread*/,
                                               const unwind::Crossing& /*crossing*/) {
    return std::nullopt;
  }
  // The step after the native walk. Null if it has nothing to add.
  virtual const unwind::Trace* add_runtime_frames(const Sample& /*sample*/,
                                                  SampledThread& /*thread*/,
                                                  const unwind::Trace& /*native*/,
                                                  const unwind::StackPointers& /*stack_pointers*/) {
    return nullptr;
  }

  // A stack was completed from the live process, so the next sample should not be left waiting.
  virtual void note_live_read() {}

  virtual void warn(const model::Warning& warning) = 0;
};

}  // namespace sonde::perf
