#include "export/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_set>

#include "base/durations.h"
#include "base/hash_index.h"
#include "base/words.h"
#include "export/parquet/table_writer.h"
#include "export/table_columns.h"
#include "model/builder.h"
#include "query/amount.h"

namespace sonde::exports {
namespace {

using parquet::TableWriter;
using Value = TableWriter::Value;

std::optional<Value> unless_zero(Value value) {
  return value == 0 ? std::nullopt : std::optional(value);
}

// Other tools' formats may not say when they were made.
std::optional<Value> timestamp(const model::Run& run, std::int64_t offset_ns) {
  if (run.start_unix_ns == 0) return std::nullopt;
  return run.start_unix_ns / kMicrosecond +
         (run.start_unix_ns % kMicrosecond + offset_ns % kMicrosecond) / kMicrosecond +
         offset_ns / kMicrosecond;
}

// It must stay the same from one version of sonde to the next, which std::hash does not promise.
std::uint64_t identity_of(const model::Run& run, std::uint32_t first_pid) {
  std::uint64_t hash = mix_hash(run.start_unix_ns, run.rank.value_or(UINT32_MAX));
  for (const unsigned char letter : run.start_unix_ns == 0 ? run.input : run.host) {
    hash = mix_hash(hash, letter);
  }
  return mix_hash(hash, first_pid);
}

std::string resource_text(const model::Resource& resource) {
  return resource.name.empty() && resource.size != 0 ? fmt::format("<= {} bytes", resource.size)
                                                     : resource.name;
}

}  // namespace

class Tables::Writers {
 public:
  Writers(const std::array<std::FILE*, kTableNames.size()>& files, std::string_view metric)
      : metric_(metric) {
    if (files[0]) samples_.emplace(columns::kOfSamples, files[0]);
    if (files[1]) stacks_.emplace(columns::kOfStacks, files[1]);
    if (files[2]) frames_.emplace(columns::kOfFrames, files[2]);
    if (files[3]) runs_.emplace(columns::kOfRuns, files[3]);
    if (files[4]) labels_.emplace(columns::kOfLabels, files[4]);
  }

  void take_samples(model::Profile& profile) {
    if (!input_) begin_input(profile);
    for (model::SampleTable& table : profile.samples) {
      if (is_wanted(table.metric)) {
        if (stacks_ || frames_) note_stacks(profile, table);
        if (samples_) write_samples(profile, table);
      }
      table.clear();
    }
  }

  void end_input(model::Profile& profile, const std::function<void()>& rewrite_stacks) {
    // A sample for each stack shows what becomes of that. Its time keeps the old id.
    model::SampleTable& probes = model::Builder(profile).samples({.name = "stacks"});
    for (const auto& [stack, thread] : input_->used_stacks) {
      probes.add({.stack = stack, .thread = thread, .time_ns = stack.index(), .value = 1});
    }
    rewrite_stacks();
    if (stacks_) write_stacks(profile, probes);
    if (frames_) write_frames(profile, probes);
    for (const model::RunId run : profile.runs.ids()) {
      write_run(profile.runs[run], input_->run_ids[run]);
    }
    input_.reset();
    for_each_table([](TableWriter& table) { table.forget_texts(); });
  }

  template <typename Visit>
  void for_each_table(Visit visit) {
    for (auto* table : {&samples_, &stacks_, &frames_, &runs_, &labels_}) {
      if (*table) visit(**table);
    }
  }

 private:
  struct LabelTexts {
    std::vector<Value> keys;
    std::vector<Value> values;
  };
  struct ThreadTexts {
    Value process = 0;
    Value thread = 0;
  };
  struct Input {
    Table<Value, model::RunId> run_ids;
    // Each stack once for each run that has it, with a thread of that run.
    std::vector<std::pair<model::StackId, model::ThreadId>> used_stacks;
    std::unordered_set<std::uint64_t> used_in_run;
    Table<model::RunId, model::StackId> last_run;
    Table<ThreadTexts, model::ThreadId> threads;
    Table<std::optional<Value>, model::ResourceId> resources;
    Table<std::optional<Value>, model::CallClassId> calls;
    std::map<std::pair<model::RunId, model::LabelSetId>, LabelTexts> labels;
  };

  bool is_wanted(const model::Metric& metric) const {
    return metric_.empty() || equal_in_any_case(metric.name, metric_) ||
           equal_in_any_case(metric.part_of, metric_);
  }

  static model::RunId run_of(const model::Profile& profile, model::ThreadId thread) {
    return profile.processes[profile.threads[thread].process].run;
  }

  void begin_input(const model::Profile& profile) {
    Input& input = input_.emplace();
    Table<std::uint32_t, model::RunId> first_pids(profile.runs.size());
    for (const model::Process& process : profile.processes | std::views::reverse) {
      first_pids[process.run] = process.pid;
    }
    for (const model::RunId run : profile.runs.ids()) {
      // A copy of a run gets another id, or a join would count both twice.
      const std::uint64_t identity = identity_of(profile.runs[run], first_pids[run]);
      input.run_ids.add(static_cast<Value>(mix_hash(identity, copies_[identity]++) >> 1));
    }
    input.last_run.resize(profile.stacks.size());
    if (!samples_) return;
    for (const model::Thread& thread : profile.threads) {
      input.threads.add(
          {samples_->text(profile.processes[thread.process].name), samples_->text(thread.name)});
    }
    for (const model::Resource& resource : profile.resources) {
      input.resources.add(samples_->text_unless_empty(resource_text(resource)));
    }
    for (const model::CallClass& call : profile.call_classes) {
      input.calls.add(samples_->text_unless_empty(call.name));
    }
  }

  void note_stacks(const model::Profile& profile, const model::SampleTable& table) {
    const bool has_one_run = profile.runs.size() == 1;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const model::StackId stack = table.stack[row];
      const model::RunId run = run_of(profile, table.thread[row]);
      if (std::exchange(input_->last_run[stack], run) == run) continue;
      if (has_one_run ||
          input_->used_in_run.insert(std::uint64_t{run.index()} << 32 | stack.index()).second) {
        input_->used_stacks.emplace_back(stack, table.thread[row]);
      }
    }
  }

  const LabelTexts& label_texts(const model::Profile& profile, const model::Sample& sample,
                                model::RunId run) {
    const auto [entry, is_new] = input_->labels.try_emplace({run, sample.labels});
    if (!is_new) return entry->second;
    for (const model::Label& label : profile.labels_of(sample)) {
      entry->second.keys.push_back(samples_->text(label.key));
      entry->second.values.push_back(samples_->text(label.value));
    }
    return entry->second;
  }

  // A part is written under the name of its sum, so that `metric = 'cpu'` counts all time once.
  void write_samples(const model::Profile& profile, const model::SampleTable& table) {
    TableWriter& out = *samples_;
    const bool is_part = !table.metric.part_of.empty();
    const Value metric = out.text(is_part ? table.metric.part_of : table.metric.name);
    const std::optional<Value> part = out.text_unless_empty(is_part ? table.metric.name : "");
    const Value unit = out.text(query::unit_name(table.metric.unit));
    for (std::size_t row = 0; row < table.size(); ++row) {
      const model::Sample sample = table[row];
      const model::Thread& thread = profile.threads[sample.thread];
      const model::Process& process = profile.processes[thread.process];
      const ThreadTexts& names = input_->threads[sample.thread];
      const LabelTexts& labels = label_texts(profile, sample, process.run);
      out.add(input_->run_ids[process.run]).add(sample.stack.index());
      out.maybe(timestamp(profile.runs[process.run], sample.time_ns)).add(sample.time_ns);
      out.add(metric).maybe(part).add(unit).add(sample.value);
      out.add(process.pid).add(names.process).add(thread.tid).add(names.thread);
      out.maybe(sample.cpu == model::kUnknownCpu ? std::nullopt : std::optional<Value>(sample.cpu));
      out.maybe(sample.resource ? input_->resources[sample.resource] : std::nullopt);
      out.maybe(sample.call ? input_->calls[sample.call] : std::nullopt);
      out.maybe(unless_zero(sample.call ? profile.call_classes[sample.call].duration_ns : 0));
      out.list(labels.keys).list(labels.values).end_row();
    }
  }

  // Calls visit(location, frame, is_inlined) from the root to the leaf.
  template <typename Visit>
  void for_each_frame(const model::Profile& profile, model::StackId stack, Visit visit) {
    path_.clear();
    for (; stack; stack = profile.stacks[stack].caller) {
      path_.push_back(profile.stacks[stack].location);
    }
    for (const model::LocationId location : path_ | std::views::reverse) {
      const std::span<const model::Frame> frames = profile.frames_of(location);
      for (const model::Frame& frame : frames | std::views::reverse) {
        visit(profile.locations[location], frame, &frame != &frames.back());
      }
    }
  }

  template <typename Row, typename Text>
  static Table<Value, Id<Row>> texts_of(const Table<Row>& rows, TableWriter& out, Text text) {
    Table<Value, Id<Row>> texts;
    for (const Row& row : rows) texts.add(out.text(std::invoke(text, row)));
    return texts;
  }

  void write_stacks(const model::Profile& profile, const model::SampleTable& probes) {
    TableWriter& out = *stacks_;
    const auto names = texts_of(profile.functions, out, &model::Function::name);
    std::vector<Value> functions;
    for (std::size_t row = 0; row < probes.size(); ++row) {
      functions.clear();
      for_each_frame(profile, probes.stack[row], [&](const auto&, const model::Frame& frame, bool) {
        functions.push_back(names[frame.function]);
      });
      out.add(input_->run_ids[run_of(profile, probes.thread[row])]).add(probes.time_ns[row]);
      out.add(functions.back()).list(functions).end_row();
    }
  }

  void write_frames(const model::Profile& profile, const model::SampleTable& probes) {
    TableWriter& out = *frames_;
    const auto names = texts_of(profile.functions, out, &model::Function::name);
    const auto files = texts_of(profile.files, out, &model::SourceFile::path);
    const auto modules = texts_of(profile.modules, out, &model::Module::path);
    const auto build_ids = texts_of(profile.modules, out, &model::Module::build_id);
    for (std::size_t row = 0; row < probes.size(); ++row) {
      const Value run_id = input_->run_ids[run_of(profile, probes.thread[row])];
      Value depth = 0;
      for_each_frame(profile, probes.stack[row],
                     [&](const model::Location& at, const model::Frame& frame, bool is_inlined) {
                       out.add(run_id).add(probes.time_ns[row]).add(depth++);
                       out.add(names[frame.function]).add(is_inlined);
                       out.maybe(unless_zero(frame.file ? files[frame.file] : 0));
                       out.maybe(unless_zero(frame.line)).add(modules[at.module]);
                       out.maybe(unless_zero(build_ids[at.module]));
                       out.add(static_cast<Value>(at.address)).end_row();
                     });
    }
  }

  void write_run(const model::Run& run, Value run_id) {
    if (labels_) {
      for (const model::Label& label : run.labels) {
        labels_->add(run_id).add(labels_->text(label.key));
        labels_->add(labels_->text(label.value)).end_row();
      }
    }
    if (!runs_) return;
    TableWriter& out = *runs_;
    const model::Audit& audit = run.audit;
    std::vector<Value> warnings;
    warnings.reserve(audit.warnings.size());
    for (const model::Warning& warning : audit.warnings)
      warnings.push_back(out.text(warning.cause));
    std::optional<Value> kernel_cpu_ns = audit.kernel_cpu_ns;
    if (kernel_cpu_ns) *kernel_cpu_ns -= audit.paused_cpu_ns;
    out.add(run_id).add(out.text(run.input)).maybe(out.text_unless_empty(run.host)).maybe(run.rank);
    out.add(out.text(join(run.command, " "))).maybe(timestamp(run, 0)).add(run.duration_ns);
    out.maybe(run.exit_status).add(out.text(run.engine)).add(run.rate_hz).maybe(kernel_cpu_ns);
    out.add(static_cast<Value>(audit.lost_samples)).add(std::ssize(audit.missed_processes));
    out.list(warnings).end_row();
  }

  const std::string metric_;
  std::optional<TableWriter> samples_;
  std::optional<TableWriter> stacks_;
  std::optional<TableWriter> frames_;
  std::optional<TableWriter> runs_;
  std::optional<TableWriter> labels_;
  std::optional<Input> input_;
  std::map<std::uint64_t, std::uint64_t> copies_;  // by a run's identity
  std::vector<model::LocationId> path_;
};

bool is_parquet(std::string_view start) { return start.starts_with(parquet::kMagic); }

Tables::Tables(const std::array<std::FILE*, kTableNames.size()>& files, std::string_view metric)
    : writers_(std::make_unique<Writers>(files, metric)) {}
Tables::~Tables() = default;

void Tables::take_samples(model::Profile& profile) { writers_->take_samples(profile); }

void Tables::end_input(model::Profile& profile, const std::function<void()>& rewrite_stacks) {
  writers_->end_input(profile, rewrite_stacks);
}

void Tables::finish() {
  writers_->for_each_table([](TableWriter& table) { table.finish(); });
}

}  // namespace sonde::exports
