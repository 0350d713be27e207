#include "store/sample_reader.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "model/sample_sums.h"
#include "store/columns.h"
#include "store/read_errors.h"

namespace sonde::store {
namespace {

// The recorder may not have lived to write how long the run took.
void extend_runs_to_last_sample(model::Profile& profile) {
  for (const model::SampleTable& table : profile.samples) {
    for (std::size_t row = 0; row < table.size(); ++row) {
      const model::Process& process = profile.processes[profile.threads[table.thread[row]].process];
      std::int64_t& duration_ns = profile.runs[process.run].duration_ns;
      duration_ns = std::max(duration_ns, table.time_ns[row]);
    }
  }
}

}  // namespace

SampleReader::SampleReader(InputFile file, std::vector<SampleChunk> chunks, bool ends_early)
    : file_(std::move(file)), chunks_(std::move(chunks)), ends_early_(ends_early) {}

void SampleReader::read_part(model::Profile& profile, std::size_t rows) {
  const auto is_final = [&](const SampleChunk& chunk) {
    const model::Metric& metric = profile.samples[chunk.header.label.metric].metric;
    return model::metric_type(metric.name).rows == model::Rows::kFinal;
  };
  if (next_ == 0) std::ranges::stable_partition(chunks_, is_final);
  const std::size_t first = next_;
  for (std::size_t taken = 0; !is_done() && (taken < rows || !is_final(chunks_[next_])); ++next_) {
    taken += chunks_[next_].header.label.rows;
  }
  naming_file_in_errors(file_.path(), [&] {
    decode(profile, first, next_);
    model::validate_samples(profile);
  });
  for (model::SampleTable& table : profile.samples) model::apply_corrections(table);
  if (ends_early_) extend_runs_to_last_sample(profile);
}

// Each column is sized once, and then all cores fill it.
void SampleReader::decode(model::Profile& profile, std::size_t first, std::size_t end) const {
  std::vector<std::size_t> sizes(profile.samples.size());
  std::vector<std::size_t> first_rows;
  for (std::size_t index = first; index < end; ++index) {
    const ChunkLabel& label = chunks_[index].header.label;
    first_rows.push_back(std::exchange(sizes[label.metric], sizes[label.metric] + label.rows));
  }
  for (std::size_t metric = 0; metric < sizes.size(); ++metric) {
    profile.samples[metric].resize(0);
    profile.samples[metric].resize(sizes[metric]);
  }
  parallel_for(end - first, [&](std::size_t index) {
    const auto& [offset, header] = chunks_[first + index];
    const std::string chunk = file_.read(offset, header.chunk_size());
    if (chunk.size() < header.chunk_size()) throw Error("it shrank while it was read");
    model::SampleTable& table = profile.samples[header.label.metric];
    const std::size_t first_row = first_rows[index];
    decode_columns<model::SampleTable>(
        unpack_chunk(header, chunk), header.label.rows,
        [&](auto column, std::size_t row) -> auto& { return (table.*column)[first_row + row]; });
  });
}

}  // namespace sonde::store
