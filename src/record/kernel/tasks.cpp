#include "record/kernel/tasks.h"

#include <unistd.h>

#include <utility>

#include "base/text.h"
#include "record/procfs.h"
#include "record/task_status.h"

namespace sonde::record::kernel {
namespace {

// The kernel keeps only this much of a name.
constexpr std::size_t kLongestName = 15;

void complete_name(std::string& name, std::string_view path) {
  if (name.size() == kLongestName && base_name(path).starts_with(name)) name = base_name(path);
}

}  // namespace

void Tasks::expect_command(std::uint32_t pid) { awaited_command_ = pid; }

std::shared_ptr<Process> Tasks::add_process(model::Process row) {
  const std::uint32_t pid = row.pid;
  if (!row.command.empty()) complete_name(row.name, row.command.front());
  return processes_[pid] = std::make_shared<Process>(Process{
             .row = recording_.add_process(std::move(row)), .pid = pid, .losses_seen = losses_});
}

Thread& Tasks::add_thread(std::shared_ptr<Process> process, std::uint32_t tid, std::string name,
                          std::int64_t time_ns) {
  Thread& thread = threads_[tid];
  if (thread.process) end_thread(thread, time_ns);
  ++process->live_threads;
  const model::ThreadId row =
      recording_.profile().threads.add({process->row, tid, std::move(name), time_ns, time_ns});
  return thread = {.row = row, .tid = tid, .process = std::move(process)};
}

void Tasks::end_thread(Thread& thread, std::int64_t time_ns) {
  if (std::exchange(thread.has_ended, true)) return;
  --thread.process->live_threads;
  recording_.note_activity(thread.row, time_ns);
}

Thread& Tasks::find_or_add(std::uint32_t pid, std::uint32_t tid, std::int64_t time_ns) {
  const auto found = threads_.find(tid);
  if (found != threads_.end() && found->second.process->pid == pid) return found->second;

  const TaskStatus status = read_task_status(pid, tid).value_or(TaskStatus());
  if (!processes_.contains(pid)) {
    add_process({.pid = pid,
                 .parent_pid = status.parent_pid,
                 .name = thread_name(pid, pid),
                 .command = read_command(pid),
                 .start_ns = time_ns})
        ->losses_seen = UINT64_MAX;
  }
  Thread& thread = add_thread(processes_[pid], tid, thread_name(pid, tid), time_ns);
  thread.system_ns = status.system_ns;
  repair_code(thread);
  return thread;
}

void Tasks::fork(const TaskChange& change, std::int64_t time_ns) {
  // While sonde attaches, it can find a thread in /proc before it reads of its start.
  if (const auto known = threads_.find(change.tid);
      known != threads_.end() &&
      recording_.profile().threads[known->second.row].start_ns > time_ns) {
    return;
  }
  const Thread& parent = find_or_add(change.parent_pid, change.parent_tid, time_ns);
  std::shared_ptr<Process> process = parent.process;
  if (change.pid != change.parent_pid) {
    model::Process row = recording_.profile().processes[process->row];
    row.pid = change.pid;
    row.parent_pid = change.parent_pid;
    row.start_ns = time_ns;
    process = add_process(std::move(row));
    process->code = parent.process->code.copy_for_child();
    process->losses_seen = parent.process->losses_seen;
    recording_.generated_code().note_fork(process->row, parent.process->row);
  }
  add_thread(process, change.tid, recording_.profile().threads[parent.row].name, time_ns);
}

void Tasks::rename(const Renaming& renaming, std::int64_t time_ns) {
  if (renaming.is_exec) return exec(renaming, time_ns);
  const Thread& thread = find_or_add(renaming.pid, renaming.tid, time_ns);
  recording_.profile().threads[thread.row].name = renaming.name;
}

void Tasks::exec(const Renaming& renaming, std::int64_t time_ns) {
  const std::uint32_t pid = renaming.pid;
  model::Process row = {.pid = pid, .name = std::string(renaming.name), .start_ns = time_ns};
  std::int64_t system_ns = 0;
  if (pid == awaited_command_) {
    awaited_command_ = 0;
    row.parent_pid = getpid();
    row.command = recording_.run().command;
  } else if (thread_name(pid, pid) == renaming.name) {
    // Otherwise it has gone on to yet another program.
    row.command = read_command(pid);
  }
  if (const auto old = processes_.find(pid); old != processes_.end()) {
    row.parent_pid = recording_.profile().processes[old->second->row].parent_pid;
    // The thread that calls exec takes over the id of the main one, and the others have ended.
    for (auto& [tid, thread] : threads_) {
      if (thread.process != old->second || thread.has_ended) continue;
      system_ns = thread.system_ns;
      end_thread(thread, time_ns);
    }
  }
  Thread& thread =
      add_thread(add_process(std::move(row)), pid, std::string(renaming.name), time_ns);
  thread.system_ns = system_ns;
  thread.process->is_starting = true;
}

void Tasks::map(Thread& thread, const CodeMapping& mapping) {
  CodeFile* file = files_.open(thread.tid, mapping);
  thread.process->code.add(
      {mapping.start, mapping.end, file, file ? file->link_address(mapping) : mapping.start});
  // The program's own file is the first to be mapped.
  model::Process& row = recording_.profile().processes[thread.process->row];
  if (!row.abi.empty() || !file || !file->binary) return;
  row.abi = file->binary->target().name();
  complete_name(row.name, file->module.path);
}

const Thread& Tasks::exit(const TaskChange& change, std::int64_t time_ns) {
  Thread& thread = find_or_add(change.pid, change.tid, time_ns);
  end_thread(thread, time_ns);
  if (thread.process->live_threads > 0) return thread;
  // The kernel takes the events from a process that gains privileges, and reports that as its end.
  const std::optional<TaskStatus> status = read_task_status(change.pid, change.tid);
  if (status && !status->is_exiting) {
    recording_.run().audit.missed_processes.push_back(
        {change.pid,
         thread_name(change.pid, change.tid),
         {"It gains privileges when it starts, or its file may not be read.", "Record as root."}});
  }
  return thread;
}

void Tasks::repair_code(Thread& thread) {
  if (thread.process->losses_seen == losses_) return;
  // This is empty for a thread that has ended, the main one too.
  const std::string maps = read_task_file(thread.process->pid, thread.tid, "maps");
  if (!maps.empty()) thread.process->losses_seen = losses_;
  for (const std::string_view line : split(maps, '\n')) {
    const CodeMapping mapping = parse_maps_line(line);
    if (mapping.start < mapping.end) map(thread, mapping);
  }
}

void Tasks::sweep(std::int64_t time_ns) {
  std::erase_if(threads_, [](const auto& entry) { return entry.second.has_ended; });
  std::erase_if(processes_, [](const auto& entry) { return entry.second->live_threads == 0; });
  for (const auto& [pid, process] : processes_) {
    recording_.profile().processes[process->row].end_ns = time_ns;
  }
}

}  // namespace sonde::record::kernel
