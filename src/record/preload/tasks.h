#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ingest/frame_decoder.h"
#include "ingest/stack_interner.h"
#include "record/preload/stack_probe.h"
#include "record/preload/task_clock.h"
#include "record/preload/weigher.h"
#include "record/recording.h"
#include "wire/records.h"

namespace sonde::record {

// One collector: a process from its fork or exec to its end or next exec.
struct Image {
  model::ProcessId process;
  std::uint32_t pid = 0;
  std::uint32_t pid_namespace = 0;
  bool is_forked = false;
  bool is_reachable = false;  // whether its pid is one that the recorder can use
  bool is_emulated = false;
  bool is_over = false;
  bool is_exiting = false;  // or is becoming a program that has no collector
  bool is_booked = true;    // whether its CPU time is this engine's to give
  std::uint64_t samples = 0;
  std::uint64_t own_mappings = 0;  // as in wire::ImageStart
  // The low end of each thread's stack by its high end. libc keeps those of threads that have
  // ended.
  std::map<std::uint64_t, std::uint64_t> stacks;
  ingest::FrameDecoder frames;
  StackProbe::LoadBiases load_biases;
  std::unordered_map<std::uint32_t, model::ThreadId> live_threads;  // by tid
  // Those that libc starts for itself never begin, and are known only by their traced calls.
  std::unordered_map<std::uint32_t, model::ThreadId> unannounced_threads;
  std::vector<std::uint32_t> streams;
};

// What a stream's later records refer to.
struct StreamState {
  Image* image = nullptr;
  model::ThreadId thread;
  std::uint32_t tid = 0;
  bool takes_task_clock = false;
  std::int64_t last_task_clock_ns = 0;
  model::LabelSetId labels;
  ingest::StackInterner working_stack;
  std::vector<model::StackId> slots;
  std::string module_bytes;
};

// Follows the lives of the processes and threads that have a collector.
class Tasks : ingest::TaskListener {
 public:
  // Unless `books_cpu_time`, another engine gives the CPU time of all processes.
  Tasks(Recording& recording, Weigher& weigher, TaskClocks& clocks, bool books_cpu_time)
      : TaskListener(recording.tasks()),
        recording_(recording),
        registry_(recording.tasks()),
        weigher_(weigher),
        clocks_(clocks),
        books_cpu_time_(books_cpu_time) {}

  // Null if the stream has not begun with a thread, or its process is long gone.
  StreamState* find_stream(std::uint32_t stream);
  bool is_stream_of(std::uint32_t stream, model::ThreadId thread) const;
  Image* find_image(std::uint32_t number);
  // Null if no program with a collector runs under this pid.
  const Image* image_of(std::uint32_t pid) const;
  // Whether it is a live thread of any image, as a process that shares its parent's memory is.
  bool has_thread(std::uint32_t tid) const;
  // By number. Those that are over stay until their records have been read.
  const std::unordered_map<std::uint32_t, Image>& images() const { return images_; }

  void begin_image(const wire::ImageStart& record, std::string_view command, std::int64_t time_ns);
  void begin_thread(std::uint32_t stream, const wire::ThreadStart& record, std::int64_t time_ns);
  void begin_side_stream(std::uint32_t stream, std::uint32_t image_number);
  // Gives a thread another stream. Null if the image is not that of the stream's earlier threads.
  StreamState* join_thread(std::uint32_t stream, std::uint32_t image, std::uint32_t tid,
                           std::int64_t time_ns);
  void end_thread(StreamState& stream, const wire::ThreadEnd& record, std::int64_t time_ns);
  void note_exec(const wire::Launch& record, std::int64_t time_ns);
  void note_failed_exec(std::uint32_t pid);
  // The process runs another program, and no collector has said so.
  void note_unseen_exec(std::uint32_t pid);
  // Another engine counts the CPU time of the process from now on.
  void stop_counting(std::uint32_t pid);
  // The process gets no more signals from the recorder.
  void abandon(Image& image);

  // Asks for a task clock at the next attach_clocks(), unless the thread has ended by then.
  void want_clock(const StreamState& stream);
  void attach_clocks();

  // Looks for processes that ended without a word, and for threads that took a new name. Call it a
  // few times a second. Returns the pids that are gone.
  std::vector<std::uint32_t> survey(std::int64_t time_ns);

  // The kernel's CPU count as of the last survey, for all processes and for those alive then.
  std::int64_t surveyed_cpu_ns() const { return ended_cpu_ns_ + live_cpu_ns(); }
  std::int64_t live_cpu_ns() const;

 private:
  struct ClocksAtExec {
    std::int64_t cpu_ns;
    wire::Ticks ticks;
  };
  struct LiveProcess {
    Image* image = nullptr;  // null once it runs a program that has no collector
    std::int64_t cpu_ns = 0;
    bool is_counted = true;
    std::optional<std::int64_t> left_at_ns;  // when it began an exec to such a program
  };

  void forget_thread(model::ThreadId thread) override;
  model::Process describe(const wire::ImageStart& record, std::string_view command,
                          model::ProcessId parent) const;
  model::ThreadId add_thread(const Image& image, std::uint32_t tid, std::string name,
                             std::int64_t time_ns);
  model::ThreadId find_or_add_thread(Image& image, std::uint32_t tid, std::int64_t time_ns);
  void release_thread(model::ThreadId thread);
  void release_unannounced_threads(Image& image, std::int64_t time_ns);
  // False if the process is gone.
  bool survey(std::uint32_t pid, LiveProcess& process, std::int64_t time_ns);
  void end_image(Image& image, std::int64_t time_ns);
  void refresh_names(const Image& image);

  Recording& recording_;
  ingest::TaskRegistry& registry_;
  Weigher& weigher_;
  TaskClocks& clocks_;
  const bool books_cpu_time_;
  std::unordered_map<std::uint32_t, Image> images_;
  std::unordered_map<std::uint32_t, StreamState> streams_;
  std::unordered_map<std::uint32_t, LiveProcess> processes_;              // by pid
  std::unordered_map<std::uint32_t, model::ProcessId> process_of_image_;  // kept for late forks
  // A thread still frees memory after its end.
  std::map<std::pair<model::ProcessId, std::uint32_t>, model::ThreadId> ended_threads_;
  std::unordered_map<model::ThreadId, const Image*> wanting_clock_;
  // Of the thread that last called exec, by whether its process is reachable and by its pid.
  std::map<std::pair<bool, std::uint32_t>, ClocksAtExec> clocks_at_exec_;
  std::int64_t ended_cpu_ns_ = 0;
};

}  // namespace sonde::record
