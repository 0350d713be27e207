#include "base/text.h"
#include "html/page.h"
#include "query/metrics.h"
#include "report/cell_text.h"
#include "report/overview.h"
#include "report/view.h"

namespace sonde::html {

Summary summarize(const model::Profile& profile, const query::Audit& audit) {
  Summary summary{.description = report::describe_runs(profile), .audit = audit};
  if (profile.runs.empty()) return summary;
  const model::Run& first = *profile.runs.begin();
  summary.command = first.command.empty() ? first.input : join(first.command, " ");
  if (profile.runs.size() > 1) return summary;

  const report::Listing info =
      report::info_view({profile, audit, query::default_metric(profile)}, {});
  const report::CellText text_of(info, model::Unit::kNanoseconds, {});
  for (std::size_t index = 0; index < info.columns.size(); ++index) {
    const report::Column& column = info.columns[index];
    const report::Cell& cell = info.rows.front().cells[index];
    const bool is_known = cell != report::Cell() && cell != report::Cell("");
    if (column.title && is_known)
      summary.facts.emplace_back(*column.title, text_of(cell, column.kind));
  }
  return summary;
}

}  // namespace sonde::html
