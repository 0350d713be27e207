#include "model/profile.h"

#include <algorithm>

#include "base/error.h"

namespace sonde::model {
namespace {

[[noreturn, gnu::cold]] void refuse(std::string_view fault) {
  throw Error("the profile is inconsistent: {}", fault);
}

void require(bool condition, std::string_view fault) {
  if (!condition) refuse(fault);
}

void validate_code(const Profile& profile) {
  const auto file_or_none = [&](SourceFileId id) { return !id || profile.files.holds(id); };
  for (const Function& function : profile.functions) {
    require(profile.modules.holds(function.module), "a function is in an undefined module");
    require(file_or_none(function.file), "a function is in an undefined file");
  }
  for (const Frame& frame : profile.frames) {
    require(profile.functions.holds(frame.function), "a frame is in an undefined function");
    require(file_or_none(frame.file), "a frame is in an undefined file");
  }
  for (const Location& location : profile.locations) {
    require(profile.modules.holds(location.module), "a location is in an undefined module");
    require(std::uint64_t{location.first_frame} + location.frame_count <= profile.frames.size(),
            "a location has undefined frames");
  }
  for (const StackId id : profile.stacks.ids()) {
    const Stack& stack = profile.stacks[id];
    require(!stack.caller || stack.caller < id, "a stack precedes its caller");
    require(profile.locations.holds(stack.location), "a stack has an undefined location");
  }
}

void validate_trace(const Profile& profile) {
  for (const Resource& resource : profile.resources) {
    require(!resource.module || profile.modules.holds(resource.module),
            "a lock is in an undefined module");
  }
  for (const HeapLevel& level : profile.heap_levels) {
    require(profile.processes.holds(level.process), "a heap level is of an undefined process");
  }
  for (const HeapLevel& level : profile.resident_levels) {
    require(profile.processes.holds(level.process), "a resident size is of an undefined process");
  }
  for (const Mark& mark : profile.marks) {
    require(profile.processes.holds(mark.process), "a mark is of an undefined process");
  }
  for (const Snapshot& snapshot : profile.snapshots) {
    require(profile.processes.holds(snapshot.process), "a snapshot is of an undefined process");
  }
}

// One column at a time, since it can have a hundred million rows.
template <typename Row>
bool holds_all(const Table<Row>& table, const std::vector<Id<Row>>& ids, bool or_none = false) {
  // The index of none is the highest, and so wraps to zero.
  const std::uint32_t shift = or_none ? 1 : 0;
  std::uint32_t highest = 0;
  for (const Id<Row> id : ids) highest = std::max<std::uint32_t>(highest, id.index() + shift);
  return ids.empty() || highest < table.size() + shift;
}

void validate_table(const Profile& profile, const SampleTable& table) {
  for_each_column([&](auto column, auto /*member*/) {
    require((table.*column).size() == table.size(), "sample columns differ in length");
  });
  require(holds_all(profile.stacks, table.stack), "a sample has an undefined stack");
  require(holds_all(profile.threads, table.thread), "a sample has an undefined thread");
  require(holds_all(profile.resources, table.resource, true), "a sample has an undefined resource");
  require(holds_all(profile.label_sets, table.labels, true), "a sample has undefined labels");
  require(holds_all(profile.call_classes, table.call, true), "a sample has an undefined call");
}

}  // namespace

bool Profile::is_marker(LocationId id, Marker marker) const {
  const Location& location = locations[id];
  return modules[location.module].kind == ModuleKind::kMarkers &&
         location.address == static_cast<std::uint64_t>(marker);
}

std::vector<Label> Profile::labels_of(const Sample& sample) const {
  std::vector<Label> all = sample.labels ? label_sets[sample.labels].labels : std::vector<Label>();
  for (const Label& label : runs[processes[threads[sample.thread].process].run].labels) {
    if (std::ranges::count(all, label.key, &Label::key) == 0) all.push_back(label);
  }
  std::ranges::sort(all);
  return all;
}

std::vector<const SampleTable*> Profile::tables_of(std::string_view metric) const {
  std::vector<const SampleTable*> tables;
  if (metric.empty()) return tables;
  for (const SampleTable& table : samples) {
    if (table.metric.counts_towards(metric)) tables.push_back(&table);
  }
  return tables;
}

void validate(const Profile& profile) {
  for (const Process& process : profile.processes) {
    require(profile.runs.holds(process.run), "a process is in an undefined run");
  }
  for (const Thread& thread : profile.threads) {
    require(profile.processes.holds(thread.process), "a thread is in an undefined process");
  }
  validate_code(profile);
  validate_trace(profile);
  validate_samples(profile);
}

void validate_samples(const Profile& profile) {
  for (const SampleTable& table : profile.samples) validate_table(profile, table);
}

}  // namespace sonde::model
