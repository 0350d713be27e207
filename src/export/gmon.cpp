#include "export/gmon.h"

#include "base/error.h"
#include "binary/binary.h"
#include "gmon/writer.h"
#include "gprof/from_profile.h"
#include "gprof/program.h"
#include "query/names.h"
#include "symbolize/module_cache.h"

namespace sonde::exports {
namespace {

std::vector<std::int64_t> self_by_module(const model::Profile& profile, std::string_view metric) {
  std::vector<std::int64_t> values(profile.modules.size());
  for (const model::SampleTable* table : profile.tables_of(metric)) {
    for (std::size_t row = 0; row < table->size(); ++row) {
      const model::LocationId location = profile.stacks[table->stack[row]].location;
      values[profile.locations[location].module.index()] += table->value[row];
    }
  }
  return values;
}

model::ModuleId choose_module(const model::Profile& profile, const std::string& pattern) {
  const std::vector<std::int64_t> calls = self_by_module(profile, "calls");
  const std::vector<std::int64_t> times = self_by_module(profile, "cpu");
  model::ModuleId best;
  std::pair<std::int64_t, std::int64_t> most;
  for (const model::ModuleId id : profile.modules.ids()) {
    const model::Module& module = profile.modules[id];
    const std::pair weight(calls[id.index()], times[id.index()]);
    if (module.kind != model::ModuleKind::kFile || weight <= most) continue;
    if (!pattern.empty() && !query::matches(pattern, module)) continue;
    best = id;
    most = weight;
  }
  if (!best) {
    throw Error(
        "no module{} has calls or time of its own; 'sonde report --view modules' lists them",
        pattern.empty() ? "" : fmt::format(" that matches '{}'", pattern));
  }
  return best;
}

gmon::Encoding encoding_of(const model::Module& module) try {
  const symbolize::ModuleFile file = symbolize::open_module(module);
  if (file.binary) return gprof::encoding_of(file.binary->target());
  // Another build in its place is most likely for the same CPU.
  return gprof::encoding_of(binary::Binary(module.path).target());
} catch (const Error& error) {
  throw Error("a gmon.out needs its program: {}", error.what());
}

}  // namespace

std::vector<std::string> write_gmon(const model::Profile& profile, const std::string& pattern,
                                    std::FILE* out) {
  const model::ModuleId module = choose_module(profile, pattern);
  std::vector<bool> modules(profile.modules.size());
  modules[module.index()] = true;
  const gprof::Excerpt excerpt = gprof::excerpt_of(profile, modules);
  const std::string bytes = gmon::serialize(excerpt.data, encoding_of(profile.modules[module]));
  std::fwrite(bytes.data(), 1, bytes.size(), out);

  std::vector<std::string> notices = {fmt::format(
      "This is the gmon.out of {}. --module chooses another.", profile.modules[module].path)};
  for (const model::Warning& warning : excerpt.warnings) {
    notices.push_back(warning.cause + " " + warning.remedy);
  }
  return notices;
}

}  // namespace sonde::exports
