#include "store/recordings.h"

#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include "store/reader.h"

namespace sonde::store {
namespace {

using namespace model;

Descriptor memory_file() { return Descriptor(memfd_create("recording", MFD_CLOEXEC)); }
std::string path_of(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

class Description {
 public:
  template <typename... Values>
  void line(const Values&... values) {
    ((out_ << values << '|'), ...);
    out_ << '\n';
  }
  void lines(const std::vector<std::string>& words) {
    for (const std::string& word : words) line(word);
  }
  std::string text() const { return out_.str(); }

 private:
  std::ostringstream out_;
};

void describe_run(Description& out, const Run& run) {
  out.line(run.host, run.engine, run.clock, run.rate_hz, run.start_unix_ns, run.duration_ns,
           run.exit_status.has_value(), run.exit_status.value_or(0), run.rank.value_or(-1),
           run.audit.kernel_cpu_ns.value_or(-1), run.audit.lost_samples);
  out.lines(run.command);
  for (const MissedProcess& missed : run.audit.missed_processes) {
    out.line(missed.pid, missed.name, missed.why.cause, missed.why.remedy);
  }
  for (const Warning& warning : run.audit.warnings) out.line(warning.cause, warning.remedy);
}

void describe_code(Description& out, const Profile& profile) {
  for (const Module& row : profile.modules) {
    out.line(static_cast<int>(row.kind), row.path, row.build_id, row.file_size, row.modified_ns,
             row.image);
  }
  for (const SourceFile& row : profile.files) out.line(row.path, row.checksum);
  for (const Function& row : profile.functions) {
    out.line(row.name, row.signature, row.symbol, row.module.index(), row.file.index(), row.line,
             row.address, row.size);
  }
  for (const LocationId id : profile.locations.ids()) {
    out.line(profile.locations[id].module.index(), profile.locations[id].address);
    for (const Frame& row : profile.frames_of(id)) {
      out.line(row.function.index(), row.file.index(), row.line);
    }
  }
  for (const Stack& row : profile.stacks) out.line(row.caller.index(), row.location.index());
}

}  // namespace

RandomGrowth::RandomGrowth(Profile& profile, std::uint64_t seed)
    : profile_(profile), builder_(profile), random_(seed) {
  profile_.runs.add({});
  add_thread();
  builder_.stack({}, builder_.marker(Marker::kCutStack));
}

// Of any width and either sign.
std::uint64_t RandomGrowth::number() {
  const std::uint64_t value = random_();
  return value >> random_() % 64;
}

std::string RandomGrowth::text() {
  std::string text(random_() % 6, '\0');
  for (char& byte : text) byte = static_cast<char>(random_());
  return text;
}

template <typename Row>
Id<Row> RandomGrowth::any(const Table<Row>& table) {
  return Id<Row>(random_() % table.size());
}

void RandomGrowth::add_thread() {
  Process process{.run = RunId(0), .name = text(), .command = {text(), text()}, .abi = text()};
  process.pid = number();
  process.parent_pid = number();
  process.start_ns = number();
  process.end_ns = number();
  process.lineage = text();
  process.facts = {{text(), text()}};
  Thread thread{.process = profile_.processes.add(process), .name = text()};
  thread.tid = number();
  thread.start_ns = number();
  profile_.threads.add(thread);
}

void RandomGrowth::change_run() {
  Run& run = profile_.runs[RunId(0)];
  run = {.command = {text()}, .host = text(), .engine = text(), .clock = text()};
  run.rank = number();
  run.notes = {text()};
  run.period_ns = number();
  run.rate_hz = number();
  run.start_unix_ns = number();
  run.duration_ns = number();
  if (random_() % 2) run.exit_status = number();
  run.audit = {number(), number(), {{7, text(), {text(), text()}}}, {{text(), text()}}};
}

void RandomGrowth::symbolize_location() {
  Function function{.name = text(), .signature = text(), .symbol = text()};
  function.module = any(profile_.modules);
  if (random_() % 2) function.file = builder_.file({text(), text()});
  function.line = number();
  function.address = number();
  function.size = number();
  const Frame frame{builder_.function(function), function.file, function.line + 1};
  builder_.set_frames(any(profile_.locations), std::vector(1 + random_() % 3, frame));
}

void RandomGrowth::grow(int steps) {
  for (int step = 0; step < steps; ++step) {
    const std::int64_t value = number();
    switch (random_() % 14) {
      case 0:
        add_thread();
        break;
      case 1:
        change_run();
        break;
      case 2:
        symbolize_location();
        break;
      case 3:
        profile_.threads[any(profile_.threads)].end_ns = value;
        break;
      case 4:
        builder_.module({ModuleKind::kGenerated, text(), text(), number(), value, text()});
        break;
      case 5:
        profile_.modules[any(profile_.modules)].path = text();
        break;
      case 6:
        builder_.stack(any(profile_.stacks), builder_.location(any(profile_.modules), value));
        break;
      case 7:
        profile_.heap_levels.add({any(profile_.processes), value, value / 2});
        profile_.marks.add({any(profile_.processes), value, text()});
        profile_.snapshots.add({any(profile_.processes), value, text(), value / 2, value / 3,
                                number(), number(), number(), number(), number(), number()});
        break;
      case 8:
        builder_.samples(system_metric())
            .add({.stack = any(profile_.stacks),
                  .thread = any(profile_.threads),
                  .resource = builder_.resource(
                      {ResourceKind::kSocket, text(), number(), any(profile_.modules), number()})});
        break;
      default:
        builder_.samples(random_() % 2 ? user_metric() : Metric{"bytes", Unit::kBytes})
            .add({any(profile_.stacks), any(profile_.threads), static_cast<std::int64_t>(number()),
                  value, static_cast<std::uint16_t>(number())});
    }
  }
}

MemoryRecording::MemoryRecording()
    : file_(memory_file()), writer_(Descriptor(dup(file_.get())), "memory") {}

std::string MemoryRecording::bytes() const { return read_file(path_of(file_)); }

Profile read_bytes(std::string_view bytes) {
  const Descriptor file = memory_file();
  write_all(file.get(), bytes, "memory");
  return read_recording(path_of(file));
}

std::string describe(const Profile& profile) {
  Description out;
  for (const Run& run : profile.runs) {
    describe_run(out, run);
    out.line(run.period_ns);
    out.lines(run.notes);
  }
  for (const Process& row : profile.processes) {
    out.line(row.run.index(), row.pid, row.parent_pid, row.name, row.abi, row.start_ns, row.end_ns);
    out.lines(row.command);
    out.line(row.lineage);
    for (const Fact& fact : row.facts) out.line(fact.name, fact.value);
  }
  for (const Thread& row : profile.threads) {
    out.line(row.process.index(), row.tid, row.name, row.start_ns, row.end_ns);
  }
  describe_code(out, profile);
  for (const Resource& row : profile.resources) {
    out.line(static_cast<int>(row.kind), row.name, row.size, row.module.index(), row.address);
  }
  for (const HeapLevel& row : profile.heap_levels)
    out.line(row.process.index(), row.time_ns, row.bytes);
  for (const Mark& row : profile.marks) out.line(row.process.index(), row.time_ns, row.name);
  for (const Snapshot& row : profile.snapshots) {
    out.line(row.process.index(), row.time_ns, row.label, row.user_ns, row.system_ns,
             row.minor_faults, row.major_faults, row.blocks_in, row.blocks_out,
             row.voluntary_switches, row.involuntary_switches);
  }
  for (const SampleTable& table : profile.samples) {
    out.line(table.metric.name, static_cast<int>(table.metric.unit), table.metric.part_of);
    for (std::size_t index = 0; index < table.size(); ++index) {
      const Sample row = table[index];
      out.line(row.stack.index(), row.thread.index(), row.time_ns, row.value, row.cpu,
               row.resource.index());
    }
  }
  return out.text();
}

}  // namespace sonde::store
