#include "record/kernel/live_host.h"

#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "record/mapped_file.h"
#include "record/procfs.h"
#include "record/task_status.h"
#include "record/wine.h"

namespace sonde::record::kernel {
namespace {

constexpr std::string_view kVdso = "[vdso]";

template <typename... Origin>
void load(perf::CodeFile& file, const Origin&... origin) {
  try {
    file.adopt(std::make_unique<binary::Binary>(origin...));
  } catch (const Error&) {
    return;  // The symbolizer fails in the same way, and warns.
  }
}

}  // namespace

perf::CodeFile* LiveHost::open(std::uint32_t tid, const perf::CodeMapping& mapping) {
  if (mapping.is_vdso()) return &open_vdso(tid, mapping);
  if (mapping.is_anonymous()) return nullptr;
  perf::CodeFile& file = open_file(tid, mapping);
  return !file.binary && mapping.may_be_scratch() ? nullptr : &file;
}

perf::CodeFile& LiveHost::open_file(std::uint32_t tid, const perf::CodeMapping& mapping) {
  MappedFile found =
      reach_file(tid, {mapping.start, mapping.end, mapping.inode, std::string(mapping.path)});
  const auto [entry, is_new] = files_.try_emplace(
      {std::string(mapping.path), mapping.inode, found.module.file_size, found.changed_ns});
  perf::CodeFile& file = entry->second;
  if (!is_new) return file;
  file.module = std::move(found.module);
  const std::string root = fmt::format("/proc/{}/root", tid);
  if (found.way.starts_with(root))
    found.way.replace(0, root.size(), recording_.container_roots().hold(tid));
  if (!found.way.empty()) load(file, found.way);
  return file;
}

// All processes of one word size have the same vDSO, and the recorder's own is the 64-bit one.
perf::CodeFile& LiveHost::open_vdso(std::uint32_t tid, const perf::CodeMapping& mapping) {
  const bool is_narrow = mapping.start <= UINT32_MAX;
  perf::CodeFile& file = is_narrow ? narrow_vdso_ : wide_vdso_;
  if (file.binary) return file;
  const std::size_t size = mapping.end - mapping.start;
  file.module = {.path = std::string(kVdso),
                 .image = is_narrow ? read_memory(tid, mapping.start, size)
                                    : read_memory(getpid(), getauxval(AT_SYSINFO_EHDR), size)};
  load(file, file.module.path, file.module.image);
  // An earlier process was gone too soon. What walks have learned without the code must not stay.
  if (file.binary) file.number_of_mapping.clear();
  if (file.id) recording_.code().replace(file.id, file.module);
  return file;
}

model::ModuleId LiveHost::add_module(const model::Module& module) {
  return is_at_its_path(module) ? recording_.add_module(module) : recording_.code().module(module);
}

std::string LiveHost::read_memory(std::uint32_t tid, std::uint64_t address, std::size_t size) {
  std::string bytes = read_process_memory(tid, address, size);
  return bytes.size() == size ? bytes : std::string();
}

std::vector<std::string> LiveHost::read_at_once(std::uint32_t tid,
                                                std::span<const binary::AddressRange> ranges) {
  std::vector<std::string> copies(ranges.size());
  std::vector<iovec> here;
  std::vector<iovec> there;
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    copies[index].resize(ranges[index].size);
    here.push_back({copies[index].data(), ranges[index].size});
    there.push_back({reinterpret_cast<void*>(ranges[index].address), ranges[index].size});
    total += ranges[index].size;
  }
  const ssize_t copied = process_vm_readv(static_cast<pid_t>(tid), here.data(), here.size(),
                                          there.data(), there.size(), 0);
  if (std::cmp_not_equal(copied, total)) copies.clear();
  return copies;
}

std::optional<perf::TaskState> LiveHost::find_task(std::uint32_t pid, std::uint32_t tid) {
  const std::optional<TaskStatus> status = read_task_status(pid, tid);
  if (!status) return std::nullopt;
  return perf::TaskState{status->parent_pid, status->is_exiting, status->cpu_ns};
}

std::string LiveHost::thread_name(std::uint32_t pid, std::uint32_t tid) {
  return record::thread_name(pid, tid);
}

std::vector<std::string> LiveHost::read_command(std::uint32_t pid) {
  return record::read_command(pid);
}

std::string LiveHost::read_maps(std::uint32_t pid, std::uint32_t tid) {
  return read_task_file(pid, tid, "maps");
}

void LiveHost::recognise(model::Process& row) { recognise_wine(row); }

// Wine's loader may have rewritten its command line before that could be read.
void LiveHost::note_renaming(const perf::SampledProcess& process, std::string_view name) {
  if (!is_unnamed_wine_process(recording_.tasks()[process.row])) return;
  model::Process& row = recording_.tasks().edit(process.row);
  row.name = name;
  row.command = read_command(process.pid);
  recognise_wine(row);
}

void LiveHost::name_unreachable_code() {
  std::unordered_map<model::ModuleId, const binary::Binary*> binaries;
  for (const auto& [identity, file] : files_) {
    if (file.id && file.is_readable() && !is_at_its_path(file.module))
      binaries.try_emplace(file.id, file.binary.get());
  }
  recording_.name_with(binaries);
}

}  // namespace sonde::record::kernel
