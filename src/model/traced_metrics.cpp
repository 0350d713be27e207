#include "model/traced_metrics.h"

#include "base/hash_index.h"

namespace sonde::model {

void apply_corrections(SampleTable& table) {
  if (table.metric != leak_count_metric() && table.metric != leak_bytes_metric() &&
      table.metric != peak_bytes_metric()) {
    return;
  }
  using RowId = Id<Sample>;
  HashIndex<RowId> rows;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const Sample sample = table[row];
    const auto is_corrected = [&](RowId id) {
      Sample other = table[id.index()];
      other.value = sample.value;
      return other == sample;
    };
    const RowId first = rows.find_or_add(mix_hash(sample.stack.index(), sample.time_ns),
                                         is_corrected, [&] { return RowId(row); });
    if (first.index() == row) continue;
    std::int64_t& sum = table.value[first.index()];
    __builtin_add_overflow(sum, sample.value, &sum);
    table.value[row] = 0;
  }

  // A file that was cut between two corrections may leave a row below zero.
  keep_samples(table, [](const Sample& sample) { return sample.value > 0; });
}

}  // namespace sonde::model
