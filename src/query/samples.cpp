#include "query/samples.h"

#include "base/hash_index.h"

namespace sonde::query {

void sum_by_thread_and_stack(model::Profile& profile) {
  using RowId = Id<model::Sample>;
  for (model::SampleTable& table : profile.samples) {
    model::SampleTable sums{.metric = table.metric};
    HashIndex<RowId> rows;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const model::Sample sample = table[row];
      const auto is_same = [&](RowId id) {
        return sums.stack[id.index()] == sample.stack && sums.thread[id.index()] == sample.thread &&
               sums.resource[id.index()] == sample.resource;
      };
      const auto add = [&] {
        sums.add(sample);
        sums.value.back() = 0;
        return RowId(sums.size() - 1);
      };
      const std::uint64_t hash =
          mix_hash(mix_hash(sample.stack.index(), sample.thread.index()), sample.resource.index());
      const RowId sum = rows.find_or_add(hash, is_same, add);
      sums.value[sum.index()] += sample.value;
    }
    table = std::move(sums);
  }
}

std::size_t sample_count(const model::Profile& profile) {
  std::size_t count = 0;
  for (const model::SampleTable& table : profile.samples) count += table.size();
  return count;
}

}  // namespace sonde::query
