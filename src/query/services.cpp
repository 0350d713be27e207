#include "query/services.h"

#include <fmt/core.h>

#include <algorithm>

#include "query/amount.h"

namespace sonde::query {

void HiddenServices::remove_from(model::Profile& profile, const Filter& filter) {
  if (filter.wine_services) return;
  std::vector<bool> is_hidden;
  for (const model::Thread& thread : profile.threads) {
    const model::Process& process = profile.processes[thread.process];
    is_hidden.push_back(process.role == model::ProcessRole::kWineService &&
                        !filter.names(process, thread));
  }
  if (std::ranges::count(is_hidden, true) == 0) return;

  for (model::SampleTable& table : profile.samples) {
    model::keep_samples(table, [&](const model::Sample& sample) {
      if (!is_hidden[sample.thread.index()]) return true;
      if (table.metric.part_of != "cpu") return false;
      cpu_ns_ += sample.value;
      const model::RunId run = profile.processes[profile.threads[sample.thread].process].run;
      if (auto& count = profile.runs[run].audit.kernel_cpu_ns) *count -= sample.value;
      return false;
    });
  }
}

void HiddenServices::mention_in(std::vector<std::string>& notices) const {
  if (cpu_ns_ == 0) return;
  notices.push_back(
      fmt::format("Wine's services took another {} of CPU time. --wine-services includes them.",
                  format_time(cpu_ns_)));
}

}  // namespace sonde::query
