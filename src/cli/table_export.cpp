#include "cli/table_export.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "base/error.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/words.h"
#include "export/tables.h"
#include "import/load.h"
#include "query/recursion.h"
#include "report/overview.h"

namespace sonde::cli {
namespace {

// The files of the tables that were asked for.
class TableFiles {
 public:
  explicit TableFiles(const TableExport& request) {
    if (request.table.empty()) make_folder(request.path);
    for (std::size_t index = 0; index < streams_.size(); ++index) {
      const std::string_view name = exports::kTableNames[index];
      if (request.table.empty()) {
        files_.emplace_back(fmt::format("{}/{}.parquet", request.path, name), request.kind);
      } else if (name == request.table) {
        files_.emplace_back(request.path, request.kind);
      } else {
        continue;
      }
      streams_[index] = files_.back().stream();
      if (isatty(fileno(streams_[index])))
        throw UsageError("parquet is a binary format; give -o FILE");
    }
  }
  TableFiles(const TableFiles&) = delete;
  // After a failure, the folder is still empty.
  ~TableFiles() {
    if (!made_folder_.empty()) rmdir(made_folder_.c_str());
  }

  const auto& streams() const { return streams_; }
  void commit() { std::ranges::for_each(files_, &OutputFile::commit); }

 private:
  void make_folder(const std::string& path) {
    if (path.empty() || path == "-") {
      throw UsageError("parquet has five tables; give -o FOLDER, or --table NAME for one of them");
    }
    std::error_code error;
    if (std::filesystem::create_directories(path, error)) made_folder_ = path;
    if (error) {
      throw Error("cannot make the folder {}: {}; name another with -o, or give --table for a file",
                  path, error.message());
    }
  }

  std::string made_folder_;
  std::list<OutputFile> files_;
  std::array<std::FILE*, exports::kTableNames.size()> streams_{};
};

void require_metric(const query::Audit& audit, const std::string& metric) {
  if (metric.empty()) return;
  std::vector<std::string> names;
  for (const query::MetricTotal& total : audit.totals()) {
    if (equal_in_any_case(total.metric.name, metric)) return;
    names.push_back(total.metric.name);
  }
  throw Error("no input has the metric '{}'; they have {}", metric, join(names, ", "));
}

}  // namespace

void export_tables(const TableExport& request, std::span<const import::Input> inputs,
                   query::Selector selector) {
  TableFiles files(request);
  exports::Tables tables(files.streams(), request.metric);
  query::Audit audit;
  std::optional<std::string> shortened;
  const auto take_part = [&](model::Profile& profile) {
    selector.apply_to_part(profile, audit);
    tables.take_samples(profile);
  };
  const auto end_input = [&](model::Profile& profile) {
    tables.end_input(profile, [&] {
      selector.finish(profile, audit);
      if (request.keeps_whole_stacks) return;
      if (auto notice = query::shorten_recursion(profile, query::StackLayout::kListed)) {
        shortened = std::move(notice);
      }
    });
  };
  {
    Progress progress("exporting profiles", inputs.size());
    for (const import::Input& input : inputs) {
      import::load_inputs(
          {&input, 1}, {.each_part = take_part, .each_input = end_input, .may_sum_samples = true});
      progress.advance();
    }
  }
  require_metric(audit, request.metric);
  std::vector<std::string> notices = selector.notices();
  if (shortened) notices.push_back(*shortened);
  report::print_audit(audit, report::Style::of(stderr), stderr);
  report::print_notices(notices, report::Style::of(stderr), stderr);
  tables.finish();
  files.commit();
}

}  // namespace sonde::cli
