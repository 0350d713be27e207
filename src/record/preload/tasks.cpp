#include "record/preload/tasks.h"

#include <algorithm>
#include <cstring>

#include "base/durations.h"
#include "base/text.h"
#include "record/clock.h"
#include "record/procfs.h"
#include "record/wine.h"

namespace sonde::record {
namespace {

std::string name_in(const char (&name)[wire::kNameSize]) {
  return {name, strnlen(name, sizeof name)};
}

template <typename Map>
Map::mapped_type* find_in(Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

StreamState* Tasks::find_stream(std::uint32_t stream) { return find_in(streams_, stream); }

Image* Tasks::find_image(std::uint32_t number) { return find_in(images_, number); }

void Tasks::begin_image(const wire::ImageStart& record, std::string_view command,
                        std::int64_t time_ns) {
  if (!process_of_image_.try_emplace(record.image).second) return;
  model::Process process = {.pid = record.pid,
                            .parent_pid = record.parent_pid,
                            .abi = std::string(name_of(record.abi)),
                            .start_ns = time_ns};
  if (const model::ProcessId* parent = find_in(process_of_image_, record.forked_from);
      parent && *parent) {
    process.name = recording_.profile().processes[*parent].name;
    process.command = recording_.profile().processes[*parent].command;
    process.role = recording_.profile().processes[*parent].role;
  } else {
    if (command.ends_with('\0')) command.remove_suffix(1);
    const std::vector<std::string_view> words = split(command, '\0');
    process.name = base_name(words.front());
    process.command.assign(words.begin() + 1, words.end());
    recognise_wine(process);
  }

  Image& image = images_[record.image];
  image = {.process = recording_.add_process(std::move(process)),
           .pid = record.pid,
           .is_forked = record.forked_from != 0,
           .is_reachable = record.shares_pid_namespace != 0,
           .is_emulated = is_foreign(record.abi, wire::kOwnAbi)};
  process_of_image_[record.image] = image.process;
  if (const model::ProcessId* parent = find_in(process_of_image_, record.forked_from)) {
    recording_.generated_code().note_fork(image.process, *parent);
  }
  // In other namespaces, several processes may have this pid at once.
  if (!image.is_reachable) return;
  LiveProcess& live = processes_[record.pid];
  if (live.image) end_image(*live.image, time_ns);
  live.image = &image;
}

void Tasks::begin_thread(std::uint32_t stream, const wire::ThreadStart& record,
                         std::int64_t time_ns) {
  Image* image = find_in(images_, record.image);
  if (!image) return;
  StreamState& state = streams_[stream];
  if (!state.image) image->streams.push_back(stream);
  if (state.image && state.image != image) return;

  const bool begins_program = !image->is_forked && image->streams.size() == 1 && !state.image;
  state.image = image;
  state.thread = recording_.profile().threads.add(
      {image->process, record.tid, name_in(record.name), time_ns, time_ns});
  state.takes_task_clock = record.takes_task_clock != 0;
  state.last_task_clock_ns = 0;
  image->live_threads[record.tid] = state.thread;
  want_clock(state);

  const auto cpu_ns = static_cast<std::int64_t>(record.cpu_ns);
  weigher_.begin(state.thread, begins_program ? cpu_ns : 0);
  weigher_.read_clock(state.thread, cpu_ns);
  if (!begins_program) return;
  // The thread's clock has run on through exec and the loader, where nothing can sample it.
  const auto before_exec = cpu_at_exec_ns_.extract({image->is_reachable, image->pid});
  const std::int64_t start_up_ns = cpu_ns - (before_exec ? before_exec.mapped() : 0);
  if (start_up_ns <= 0) return;
  start_up_ns_ += start_up_ns;
  recording_.builder()
      .samples(model::system_metric())
      .add({recording_.marker_stack(model::Marker::kStartUp), state.thread, time_ns, start_up_ns});
}

void Tasks::begin_side_stream(std::uint32_t stream, std::uint32_t image_number) {
  Image* image = find_in(images_, image_number);
  if (!image || image->streams.empty() || streams_.contains(stream)) return;
  streams_[stream] = {.image = image, .thread = streams_.at(image->streams.front()).thread};
  image->streams.push_back(stream);
}

StreamState* Tasks::join_thread(std::uint32_t stream, std::uint32_t image_number, std::uint32_t tid,
                                std::int64_t time_ns) {
  Image* image = find_in(images_, image_number);
  if (!image) return nullptr;
  StreamState& state = streams_[stream];
  if (!state.image) image->streams.push_back(stream);
  if (state.image && state.image != image) return nullptr;
  state.image = image;
  state.thread = find_or_add_thread(*image, tid, time_ns);
  return &state;
}

// A thread still frees memory after its end, and those that libc starts for itself never begin.
model::ThreadId Tasks::find_or_add_thread(const Image& image, std::uint32_t tid,
                                          std::int64_t time_ns) {
  if (const auto live = image.live_threads.find(tid); live != image.live_threads.end())
    return live->second;
  Table<model::Thread>& threads = recording_.profile().threads;
  for (std::size_t index = threads.size(); index-- > 0;) {
    const model::ThreadId id(index);
    if (threads[id].tid == tid && threads[id].process == image.process) return id;
  }
  return threads.add(
      {image.process, tid, recording_.profile().processes[image.process].name, time_ns, time_ns});
}

void Tasks::end_thread(StreamState& stream, const wire::ThreadEnd& record, std::int64_t time_ns) {
  model::Thread& row = recording_.profile().threads[stream.thread];
  row.name = name_in(record.name);
  recording_.note_activity(stream.thread, time_ns);
  weigher_.read_clock(stream.thread, static_cast<std::int64_t>(record.cpu_ns));
  if (record.ends_process) {
    stream.image->is_exiting = true;
    // Destructors may follow, so the threads stay.
    for (const auto& [tid, thread] : stream.image->live_threads) {
      recording_.note_activity(thread, time_ns);
      wanting_clock_.erase(thread);
    }
    return;
  }
  stream.image->live_threads.erase(row.tid);
  wanting_clock_.erase(stream.thread);
  clocks_.detach(stream.thread);
}

void Tasks::note_exec(const wire::Launch& record, std::int64_t time_ns) {
  Image* image = find_image(record.image);
  const model::ThreadId* thread = image ? find_in(image->live_threads, record.tid) : nullptr;
  if (!thread) return;
  const auto cpu_ns = static_cast<std::int64_t>(record.cpu_ns);
  cpu_at_exec_ns_[{image->is_reachable, image->pid}] = cpu_ns;
  weigher_.read_clock(*thread, cpu_ns);
  recording_.note_activity(*thread, time_ns);
}

void Tasks::abandon(Image& image) {
  for (const auto& [tid, thread] : image.live_threads) {
    wanting_clock_.erase(thread);
    clocks_.detach(thread);
  }
  image.live_threads.clear();
}

void Tasks::end_image(Image& image, std::int64_t time_ns) {
  for (const auto& [tid, thread] : image.live_threads) recording_.note_activity(thread, time_ns);
  abandon(image);
  image.is_over = true;
}

void Tasks::want_clock(const StreamState& stream) {
  const std::uint32_t tid = recording_.profile().threads[stream.thread].tid;
  if (stream.takes_task_clock && stream.image->is_reachable &&
      stream.image->live_threads.contains(tid)) {
    wanting_clock_[stream.thread] = stream.image;
  }
}

void Tasks::attach_clocks() {
  for (const auto& [thread, image] : wanting_clock_) {
    clocks_.attach(thread, image->pid, recording_.profile().threads[thread].tid,
                   image->is_emulated);
  }
  wanting_clock_.clear();
}

void Tasks::refresh_names(const Image& image) {
  // Only threads that ran since the last survey, since a program may have thousands that sleep.
  const std::int64_t active_after = recording_.profile().processes[image.process].end_ns - kSecond;
  for (const auto& [tid, thread] : image.live_threads) {
    model::Thread& row = recording_.profile().threads[thread];
    if (row.end_ns < active_after) continue;
    if (std::string name = thread_name(image.pid, tid); !name.empty()) row.name = std::move(name);
  }
}

void Tasks::survey(std::int64_t time_ns) {
  // The records of those that were over at the last survey have all been read by now.
  wanting_clock_.clear();
  std::erase_if(images_, [this](const auto& entry) {
    if (!entry.second.is_over) return false;
    for (const std::uint32_t stream : entry.second.streams) streams_.erase(stream);
    return true;
  });
  for (auto entry = processes_.begin(); entry != processes_.end();) {
    LiveProcess& process = entry->second;
    if (const auto cpu_ns = process_cpu_ns(static_cast<pid_t>(entry->first))) {
      if (std::exchange(process.cpu_ns, *cpu_ns) != *cpu_ns) refresh_names(*process.image);
      recording_.profile().processes[process.image->process].end_ns = time_ns;
      ++entry;
    } else {
      ended_cpu_ns_ += process.cpu_ns;
      cpu_at_exec_ns_.erase({true, entry->first});
      end_image(*process.image, recording_.profile().processes[process.image->process].end_ns);
      entry = processes_.erase(entry);
    }
  }
}

std::int64_t Tasks::threads_cpu_ns() const {
  std::int64_t sum = start_up_ns_;
  for (const model::ThreadId thread : recording_.profile().threads.ids()) {
    sum += weigher_.cpu_ns(thread);
  }
  return sum;
}

std::int64_t Tasks::live_cpu_ns() const {
  std::int64_t sum = 0;
  for (const auto& [pid, process] : processes_) sum += process.cpu_ns;
  return sum;
}

}  // namespace sonde::record
