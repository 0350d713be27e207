#include <algorithm>

#include "base/error.h"
#include "base/words.h"
#include "cli/arguments_option.h"
#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/metric_option.h"
#include "cli/named.h"
#include "cli/selection.h"
#include "cli/source_map_option.h"
#include "cli/symbol_options.h"
#include "cli/table_options.h"
#include "import/load.h"
#include "import/spool.h"
#include "query/metrics.h"
#include "report/report.h"

namespace sonde::cli {
namespace {

const Help kReportHelp = {
    .usage = "report [OPTIONS] [FILTERS] [INPUT...]",
    .description =
        "Shows where a program spent its time. An input is a recording, a pprof file,\n"
        "folded stacks or a gmon.out; several are summed. Without one, it is the newest\n"
        "recording in this folder.",
    .examples =
        "  sonde report\n"
        "  sonde report --mine\n"
        "  sonde report --view callers --function memcpy app.1.sonde\n"
        "  sonde report --view source --function parse\n"
        "  sonde report --view tree --thread 'worker*' --time 2-5 --fold-module libc\n"
        "  sonde report --format csv run.*.sonde > functions.csv\n"};

// The summary suggests commands, which name the inputs again.
constexpr std::size_t kMostOperandsRepeated = 4;

// Gathers the spread of the functions view while the inputs are read.
class SpreadGatherer {
 public:
  SpreadGatherer(std::string across, std::string metric, bool count_idle)
      : across_(std::move(across)), metric_(std::move(metric)), count_idle_(count_idle) {}

  void add(const model::Profile& profile, bool is_one_of_many) {
    if (!spread_) {
      const bool many_runs = is_one_of_many || profile.runs.size() > 1;
      if (across_ == "auto" && many_runs) across_ = "ranks";
      if (across_ == "auto" && query::uses_openmp(profile)) across_ = "threads";
      if (across_ == "auto" || across_ == "none") return;
      spread_.emplace(across_ == "ranks" ? query::Across::kRuns : query::Across::kThreads,
                      metric_in(profile));
    }
    spread_->add(profile, count_idle_);
  }

  const query::Spread* spread_of(const model::Metric& metric) const {
    return spread_ && spread_->metric() == metric.name && spread_->members() > 1 ? &*spread_
                                                                                 : nullptr;
  }

 private:
  // As the profile spells it. A later input may have one that this one lacks.
  std::string metric_in(const model::Profile& profile) const {
    if (metric_.empty()) return query::default_metric(profile).name;
    for (const model::Metric& metric : query::metrics_of(profile)) {
      if (equal_in_any_case(metric.name, metric_)) return metric.name;
    }
    return metric_;
  }

  std::string across_;
  std::string metric_;
  bool count_idle_;
  std::optional<query::Spread> spread_;
};

// A pipe cannot be read again.
Arguments operands_to_repeat(const Arguments& operands) {
  const bool has_pipe = std::ranges::any_of(operands, import::is_pipe);
  return has_pipe || operands.size() > kMostOperandsRepeated ? Arguments{"INPUT..."} : operands;
}

report::Order order_named(const std::string& name) {
  if (name == "total") return report::Order::kTotal;
  return name == "name" ? report::Order::kName : report::Order::kSelf;
}

}  // namespace

int run_report(const Arguments& arguments) {
  std::string view_name;
  std::string metric;
  std::string function;
  std::string order = "self";
  std::string across = "auto";
  bool whole_stacks = false;
  Options options("report", kReportHelp);
  options.choice("--view", "VIEW", names_of(report::views()), view_name,
                 "What to show in place of the summary and the functions");
  add_metric_option(options, metric, "What to measure");
  options.text("-f,--function", "FUNCTION", function,
               "The function to show, in the views of functions, calls and code");
  options.choice("--sort", "KEY", {"self", "total", "name"}, order, "The order");
  options.choice("--across", "WHAT", {"auto", "ranks", "threads", "none"}, across,
                 "Give each function's minimum, mean and maximum over");
  options.flag("--whole-stacks", whole_stacks,
               "In the tree, keep every level of a very deep recursion");
  const TableOptions table(options);
  const ArgumentsOption kept_arguments(options);
  const SourceMapOption source_map(options);
  const SymbolOptions symbols(options);
  const FilterOptions filters(options);
  const std::optional<Arguments> operands = options.parse(arguments);
  if (!operands) return 0;

  const report::View& view =
      view_name.empty() ? report::views().front() : named(report::views(), view_name);
  if (!function.empty() && !view.takes_function) {
    throw UsageError("--function does not apply to the {} view; --with keeps a function's stacks",
                     view.name);
  }
  if (view.make != report::functions_view) {
    if (across != "auto") throw UsageError("--across applies only to the functions view");
    across = "none";
  }
  if (metric.empty()) metric = view.metric;
  report::Request request = table.request();
  request.opens_with_summary = view_name.empty();
  request.function = function;
  request.order = order_named(order);
  request.source_map = source_map.mappings();
  symbols.apply();

  SpreadGatherer gatherer(across, metric, !filters.filter().picks_threads());
  std::vector<import::Input> inputs = import::find_inputs(*operands);
  kept_arguments.apply(inputs);
  Selection selection =
      select(inputs, filters.selector(), view.needs,
             [&](const model::Profile& input) { gatherer.add(input, inputs.size() > 1); });
  const model::Metric chosen = query::choose_metric(selection.profile, metric);
  selection.audit.narrow_to(chosen);
  if (view.make == report::tree_view && !whole_stacks) {
    shorten_recursion(selection,
                      request.is_text() ? query::StackLayout::kDrawn : query::StackLayout::kRows);
  }
  Arguments repeated = filters.repeated();
  std::ranges::copy(operands_to_repeat(*operands), std::back_inserter(repeated));
  report::print_report(
      view,
      {selection.profile, selection.audit, chosen, filters.text(), selection.notices,
       gatherer.spread_of(chosen), filters.filter().own_folders, repeated},
      request, stdout, stderr);
  return 0;
}

}  // namespace sonde::cli
