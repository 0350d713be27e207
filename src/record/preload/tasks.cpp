#include "record/preload/tasks.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/durations.h"
#include "base/text.h"
#include "record/clock.h"
#include "record/procfs.h"
#include "record/task_status.h"
#include "record/wine.h"

namespace sonde::record {
namespace {

constexpr model::Engine kThisEngine = model::Engine::kPreload;

std::string name_in(const char (&name)[wire::kNameSize]) {
  return {name, strnlen(name, sizeof name)};
}

template <typename Map>
auto* find_in(Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

StreamState* Tasks::find_stream(std::uint32_t stream) {
  StreamState* state = find_in(streams_, stream);
  // The thread has spoken again, long after its end.
  if (state && !registry_.knows(state->thread)) {
    state->thread = find_or_add_thread(*state->image, state->tid, recording_.now());
  }
  return state;
}

bool Tasks::is_stream_of(std::uint32_t stream, model::ThreadId thread) const {
  const StreamState* state = find_in(streams_, stream);
  return state && state->thread == thread;
}

Image* Tasks::find_image(std::uint32_t number) { return find_in(images_, number); }

const Image* Tasks::image_of(std::uint32_t pid) const {
  const LiveProcess* process = find_in(processes_, pid);
  return process ? process->image : nullptr;
}

bool Tasks::has_thread(std::uint32_t tid) const {
  return std::ranges::any_of(images_, [tid](const auto& entry) {
    return entry.second.is_reachable && entry.second.live_threads.contains(tid);
  });
}

model::Process Tasks::describe(const wire::ImageStart& record, std::string_view command,
                               model::ProcessId parent) const {
  model::Process process = {.pid = record.pid,
                            .parent_pid = record.parent_pid,
                            .abi = std::string(name_of(record.abi)),
                            .engine = kThisEngine};
  if (parent) {
    process.name = registry_[parent].name;
    process.command = registry_[parent].command;
    process.role = registry_[parent].role;
  } else if (record.forked_from != 0 && record.shares_pid_namespace) {
    // It first ran long after its parent's end.
    process.name = thread_name(record.pid, record.pid);
    process.command = read_command(record.pid);
  } else {
    if (command.ends_with('\0')) command.remove_suffix(1);
    const std::vector<std::string_view> words = split(command, '\0');
    process.name = base_name(words.front());
    process.command.assign(words.begin() + 1, words.end());
    recognise_wine(process);
  }
  return process;
}

void Tasks::begin_image(const wire::ImageStart& record, std::string_view command,
                        std::int64_t time_ns) {
  if (!process_of_image_.try_emplace(record.image).second) return;
  const model::ProcessId* forker = find_in(process_of_image_, record.forked_from);
  const model::ProcessId parent = forker && registry_.knows(*forker) ? *forker : model::ProcessId();
  model::Process process = describe(record, command, parent);

  const bool is_reachable = record.shares_pid_namespace != 0;
  model::ProcessId id =
      is_reachable ? registry_.join_process(record.pid, time_ns, kThisEngine) : model::ProcessId();
  if (id) {
    // The kernel's records tell less of a program.
    model::Process& row = registry_.edit(id);
    row.name = std::move(process.name);
    row.command = std::move(process.command);
    row.role = process.role;
  } else {
    process.start_ns = time_ns;
    id = registry_.add_process(std::move(process));
  }

  Image& image = images_[record.image];
  image = {.process = id,
           .pid = record.pid,
           .pid_namespace = record.pid_namespace,
           .is_forked = record.forked_from != 0,
           .is_reachable = is_reachable,
           .is_emulated = is_foreign(record.abi, wire::kOwnAbi),
           .is_booked = books_cpu_time_ && registry_[id].engine == kThisEngine,
           .own_mappings = record.own_mappings};
  process_of_image_[record.image] = id;
  if (parent) recording_.generated_code().note_fork(id, parent);
  // In other namespaces, several processes may have this pid at once.
  if (!image.is_reachable) return recording_.resident_sizes().ignore(id);
  LiveProcess& live = processes_[record.pid];
  if (live.image) end_image(*live.image, time_ns);
  live.image = &image;
  live.is_counted = image.is_booked;
  live.left_at_ns.reset();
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
  state.thread = add_thread(*image, record.tid, name_in(record.name), time_ns);
  state.tid = record.tid;
  state.takes_task_clock = record.takes_task_clock != 0;
  state.last_task_clock_ns = 0;
  state.labels = {};
  constexpr std::size_t kMostStacks = 65536;
  if (record.stack_low < record.stack_high && image->stacks.size() < kMostStacks)
    image->stacks[record.stack_high] = record.stack_low;
  // A thread that had this id has ended without a word.
  const model::ThreadId before = std::exchange(image->live_threads[record.tid], state.thread);
  if (before) release_thread(before);
  want_clock(state);

  const auto cpu_ns = static_cast<std::int64_t>(record.cpu_ns);
  weigher_.begin(state.thread, begins_program ? cpu_ns : 0, image->is_booked);
  weigher_.read_clock(state.thread, cpu_ns);
  if (!begins_program) return;
  // The thread's clock has run on through exec and the loader, where nothing can sample it.
  const auto exec = clocks_at_exec_.extract({image->is_reachable, image->pid});
  const ClocksAtExec at_exec = exec ? exec.mapped() : ClocksAtExec();
  weigher_.add_start_up(
      state.thread, cpu_ns - at_exec.cpu_ns,
      static_cast<std::int64_t>(record.ticks.user_ns - at_exec.ticks.user_ns),
      static_cast<std::int64_t>(record.ticks.system_ns - at_exec.ticks.system_ns));
}

void Tasks::begin_side_stream(std::uint32_t stream, std::uint32_t image_number) {
  Image* image = find_in(images_, image_number);
  if (!image || image->streams.empty() || streams_.contains(stream)) return;
  const StreamState& first = streams_.at(image->streams.front());
  streams_[stream] = {.image = image, .thread = first.thread, .tid = first.tid};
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
  state.labels = {};
  state.tid = tid;
  return &state;
}

model::ThreadId Tasks::add_thread(const Image& image, std::uint32_t tid, std::string name,
                                  std::int64_t time_ns) {
  const model::ThreadId known = registry_.join_thread(image.process, tid, time_ns, kThisEngine);
  return known ? known
               : registry_.add_thread({image.process, tid, std::move(name), time_ns}, kThisEngine);
}

model::ThreadId Tasks::find_or_add_thread(Image& image, std::uint32_t tid, std::int64_t time_ns) {
  if (const auto* live = find_in(image.live_threads, tid)) return *live;
  if (const auto* ended = find_in(ended_threads_, {image.process, tid})) return *ended;
  model::ThreadId& thread = image.unannounced_threads[tid];
  if (!thread) {
    thread = add_thread(image, tid, registry_[image.process].name, time_ns);
    weigher_.begin(thread, 0, image.is_booked);
  }
  return thread;
}

void Tasks::release_thread(model::ThreadId thread) {
  wanting_clock_.erase(thread);
  clocks_.detach(thread);
  ended_threads_[{registry_[thread].process, registry_[thread].tid}] = thread;
  registry_.end(thread, kThisEngine);
}

void Tasks::release_unannounced_threads(Image& image, std::int64_t time_ns) {
  std::erase_if(image.unannounced_threads, [&](const auto& entry) {
    const auto [tid, thread] = entry;
    const bool has_ended =
        image.is_over || (image.is_reachable && time_ns - registry_[thread].end_ns > kSecond &&
                          !read_task_status(image.pid, tid));
    if (has_ended) release_thread(thread);
    return has_ended;
  });
}

void Tasks::forget_thread(model::ThreadId thread) {
  const auto found = ended_threads_.find({registry_[thread].process, registry_[thread].tid});
  if (found != ended_threads_.end() && found->second == thread) ended_threads_.erase(found);
}

void Tasks::end_thread(StreamState& stream, const wire::ThreadEnd& record, std::int64_t time_ns) {
  registry_.name_by_kernel(stream.thread, name_in(record.name));
  registry_.note_activity(stream.thread, time_ns);
  weigher_.read_clock(stream.thread, static_cast<std::int64_t>(record.cpu_ns));
  if (record.ends_process) {
    stream.image->is_exiting = true;
    // Destructors may follow, so the threads stay.
    for (const auto& [tid, thread] : stream.image->live_threads) {
      registry_.note_activity(thread, time_ns);
      wanting_clock_.erase(thread);
    }
    return;
  }
  if (stream.image->live_threads.erase(stream.tid) != 0) release_thread(stream.thread);
}

void Tasks::note_exec(const wire::Launch& record, std::int64_t time_ns) {
  Image* image = find_image(record.image);
  const model::ThreadId* thread = image ? find_in(image->live_threads, record.tid) : nullptr;
  if (!thread) return;
  const auto cpu_ns = static_cast<std::int64_t>(record.cpu_ns);
  clocks_at_exec_[{image->is_reachable, image->pid}] = {cpu_ns, record.ticks};
  weigher_.read_clock(*thread, cpu_ns);
  registry_.note_activity(*thread, time_ns);
  LiveProcess* process = find_in(processes_, image->pid);
  if (record.obstacle == wire::Obstacle::kNone || !process || process->image != image) return;
  image->is_exiting = true;
  process->left_at_ns = time_ns;
}

void Tasks::note_failed_exec(std::uint32_t pid) {
  LiveProcess* process = find_in(processes_, pid);
  if (!process || !process->image || !std::exchange(process->left_at_ns, {})) return;
  process->image->is_exiting = false;
  process->is_counted = process->image->is_booked;
}

void Tasks::note_unseen_exec(std::uint32_t pid) {
  LiveProcess* process = find_in(processes_, pid);
  if (!process || !process->image) return;
  Image& image = *std::exchange(process->image, nullptr);
  end_image(image, registry_[image.process].end_ns);
}

void Tasks::stop_counting(std::uint32_t pid) {
  LiveProcess* process = find_in(processes_, pid);
  if (!process || !std::exchange(process->is_counted, false)) return;
  process->cpu_ns = process_cpu_ns(static_cast<pid_t>(pid)).value_or(process->cpu_ns);
}

void Tasks::abandon(Image& image) {
  for (const auto& [tid, thread] : image.live_threads) release_thread(thread);
  image.live_threads.clear();
}

void Tasks::end_image(Image& image, std::int64_t time_ns) {
  for (const auto& [tid, thread] : image.live_threads) registry_.note_activity(thread, time_ns);
  abandon(image);
  image.is_over = true;
}

void Tasks::want_clock(const StreamState& stream) {
  if (stream.takes_task_clock && stream.image->is_reachable &&
      stream.image->live_threads.contains(stream.tid)) {
    wanting_clock_[stream.thread] = stream.image;
  }
}

void Tasks::attach_clocks() {
  std::vector<TaskClocks::Target> targets;
  targets.reserve(wanting_clock_.size());
  for (const auto& [thread, image] : wanting_clock_) {
    targets.push_back({thread, image->pid, registry_[thread].tid, image->is_emulated});
  }
  clocks_.attach(targets);
  wanting_clock_.clear();
}

void Tasks::refresh_names(const Image& image) {
  // Only threads that ran since the last survey, since a program may have thousands that sleep.
  const std::int64_t active_after = registry_[image.process].end_ns - kSecond;
  for (const auto& [tid, thread] : image.live_threads) {
    if (registry_[thread].end_ns < active_after) continue;
    if (std::string name = thread_name(image.pid, tid); !name.empty()) {
      registry_.name_by_kernel(thread, name);
    }
  }
}

bool Tasks::survey(std::uint32_t pid, LiveProcess& process, std::int64_t time_ns) {
  // An exec that fails is reported well within this time.
  constexpr std::int64_t kLongestExec = 2 * kSecond;
  const std::optional<std::int64_t> cpu_ns = process_cpu_ns(static_cast<pid_t>(pid));
  const bool has_run = cpu_ns && *cpu_ns != process.cpu_ns;
  if (cpu_ns && process.is_counted) process.cpu_ns = *cpu_ns;
  if (!process.image) return cpu_ns.has_value();

  Image& image = *process.image;
  if (!cpu_ns || (process.left_at_ns && time_ns - *process.left_at_ns > kLongestExec)) {
    end_image(image, process.left_at_ns.value_or(registry_[image.process].end_ns));
    process.image = nullptr;
  } else if (!process.left_at_ns) {
    if (has_run) refresh_names(image);
    if (has_run && process.is_counted) recording_.titles().look(image.process, time_ns);
    registry_.note_activity(image.process, time_ns);
  }
  return cpu_ns.has_value();
}

std::vector<std::uint32_t> Tasks::survey(std::int64_t time_ns) {
  wanting_clock_.clear();
  for (auto& [number, image] : images_) {
    release_unannounced_threads(image, time_ns);
    if (!image.is_over) continue;
    // The records of those that were over at the last survey have all been read by now.
    abandon(image);
    for (const std::uint32_t stream : image.streams) streams_.erase(stream);
    registry_.end(image.process, kThisEngine);
  }
  std::erase_if(images_, [](const auto& entry) { return entry.second.is_over; });
  std::erase_if(process_of_image_, [this](auto entry) { return !registry_.knows(entry.second); });

  std::vector<std::uint32_t> gone;
  for (auto& [pid, process] : processes_) {
    if (!survey(pid, process, time_ns)) gone.push_back(pid);
  }
  for (const std::uint32_t pid : gone) {
    ended_cpu_ns_ += processes_.extract(pid).mapped().cpu_ns;
    clocks_at_exec_.erase({true, pid});
  }
  return gone;
}

std::int64_t Tasks::live_cpu_ns() const {
  std::int64_t sum = 0;
  for (const auto& [pid, process] : processes_) sum += process.cpu_ns;
  return sum;
}

}  // namespace sonde::record
