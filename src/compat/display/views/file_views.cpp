// I/O by file and by descriptor.

#include <map>

#include "compat/display/views/rows.h"
#include "compat/display/views/text_layout.h"
#include "compat/display/views/views.h"

namespace sonde::compat::display {
namespace {

constexpr const char* kNoFile = "<Other IO activity>";

template <typename NameOf>
void print_files(Session& session, NameOf name_of) {
  require_family(session, Family::kIo);
  Scope& scope = session.scope();
  std::map<std::string, Row> by_name;
  scope.visit([&](const Event& event, std::size_t series, std::int64_t value) {
    if (event.family != Family::kIo) return;
    const model::ResourceId file = event.sample.resource;
    const std::string name =
        name_of(event, file ? event.source.profile.resources[file].name : kNoFile);
    add_to(by_name.try_emplace(name, name).first->second.costs, scope, series, value);
  });
  std::vector<Row> rows;
  rows.reserve(by_name.size());
  for (auto& [name, row] : by_name) rows.push_back(std::move(row));

  const Columns columns(session, session.metrics.as(Flavor::kExclusive));
  columns.arrange(rows, total_row(session));
  print_text(session, columns, rows);
}

}  // namespace

void show_io_by_file(Session& session, const Words& /*words*/) {
  print_files(session, [](const Event&, const std::string& file) { return file; });
}

void show_io_by_descriptor(Session& session, const Words& /*words*/) {
  print_files(session, [](const Event& event, const std::string& file) {
    if (!event.call) return file;
    const int descriptor = event.call->descriptor;
    return fmt::format("{} (IOVFD={}{})", file, event.call->address,
                       descriptor < 0 || file == kNoFile ? "" : fmt::format(", FD={}", descriptor));
  });
}

}  // namespace sonde::compat::display
