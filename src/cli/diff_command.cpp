#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/selection.h"
#include "cli/symbol_options.h"
#include "cli/table_options.h"
#include "query/metrics.h"
#include "report/diff.h"

namespace sonde::cli {
namespace {

const Help kHelp = {
    .usage =
        "diff [OPTIONS] [FILTERS] BEFORE AFTER\n"
        "       sonde diff [OPTIONS] [FILTERS] BEFORE... --vs AFTER...",
    .description =
        "Shows which functions got slower or faster, also across a rebuild, and whether\n"
        "each change exceeds noise. With several recordings on each side of --vs, noise\n"
        "covers the differences from run to run too.",
    .examples =
        "  sonde diff app.1.sonde app.2.sonde\n"
        "  sonde diff --fail-above 10 old*.sonde --vs new*.sonde\n"};

// --vs has a place among the operands, which an option cannot have. So it passes through the parser
// as a word that no file can be named.
const std::string kDivider("vs\0", 3);

using Sides = std::array<std::vector<import::Input>, 2>;

Sides find_sides(const Arguments& operands) {
  const auto divider = std::ranges::find(operands, kDivider);
  if (divider == operands.end()) {
    const auto inputs =
        operands.size() < 2 ? std::vector<import::Input>() : import::find_inputs(operands);
    if (inputs.size() != 2) {
      throw UsageError("give two profiles, BEFORE and AFTER, or several on each side of --vs");
    }
    return {{{inputs.front()}, {inputs.back()}}};
  }
  const Arguments before(operands.begin(), divider);
  const Arguments after(divider + 1, operands.end());
  if (before.empty() || after.empty() || std::ranges::count(after, kDivider) > 0) {
    throw UsageError("--vs stands once, between the earlier profiles and the later ones");
  }
  return {import::find_inputs(before), import::find_inputs(after)};
}

model::Metric metric_of(const model::Profile& profile, const std::string& name,
                        const std::string& path) try {
  return query::choose_metric(profile, name);
} catch (const Error& error) {
  throw Error("cannot compare {}: {}", path, error.what());
}

report::Diff compare(const Sides& sides, const std::string& metric, const FilterOptions& filters) {
  report::Diff diff{.metric = {metric}, .filter = filters.text()};
  query::Sieve sieve(filters.filter());
  std::size_t samples_before = 0;
  std::size_t samples_after = 0;
  for (const query::Side side : {query::kBefore, query::kAfter}) {
    for (const import::Input& input : sides[side]) {
      model::Profile profile = import::load_inputs({&input, 1});
      const model::Metric found = metric_of(profile, diff.metric.name, input.path);
      if (!diff.inputs[query::kBefore].empty() && found.unit != diff.metric.unit) {
        throw Error("cannot compare {}: its {} has another unit", input.path, found.name);
      }
      diff.metric = found;
      diff.inputs[side].push_back(input.path);
      diff.audits[side].add(profile);
      samples_before += query::sample_count(profile);
      sieve.apply(profile);
      samples_after += query::sample_count(profile);
      diff.comparison.add(side, profile, diff.metric);
    }
  }
  diff.notices = judge_filter(sieve, filters, samples_before, samples_after);
  return diff;
}

// A gate must not pass because there was nothing to measure.
void require_samples(const report::Diff& diff) {
  for (const query::Side side : {query::kBefore, query::kAfter}) {
    if (query::is_sampled(diff.metric) && diff.audits[side].total(diff.metric.name).samples == 0) {
      throw Error("{} has no {} samples, so --fail-above cannot judge; record a longer run",
                  diff.inputs[side].front(), diff.metric.name);
    }
  }
}

}  // namespace

int run_diff(const Arguments& arguments) {
  constexpr double kLargestPercent = 1e6;
  constexpr std::size_t kMostNamed = 5;
  std::string metric;
  std::string order = "self";
  std::optional<double> fail_above;
  Options options("diff", kHelp);
  options.text("--metric", "METRIC", metric, "What to compare (default: cpu)");
  options.choice("--sort", "KEY", {"self", "total"}, order, "The value to compare and sort by");
  options.number("--fail-above", "PERCENT", 0, kLargestPercent, fail_above,
                 "Exit with 1 if the whole or a function grew by more than this, beyond noise");
  const TableOptions table(options);
  const SymbolOptions symbols(options);
  const FilterOptions filters(options);
  Arguments words = arguments;
  std::ranges::replace(words, "--vs", kDivider);
  const std::optional<Arguments> operands = options.parse(words);
  if (!operands) return 0;
  symbols.apply();

  report::Diff diff = compare(find_sides(*operands), metric, filters);
  diff.fail_above_percent = fail_above;
  if (fail_above) require_samples(diff);
  report::Request request = table.request();
  if (order == "total") request.order = report::Order::kTotal;
  std::vector<std::string> regressions = report::print_diff(diff, request, stdout, stderr);
  if (regressions.empty()) return 0;
  regressions.resize(std::min(regressions.size(), kMostNamed));
  std::fflush(stdout);
  throw Error("{} grew by more than {}%: {}", diff.metric.name, *fail_above,
              join(regressions, ", "));
}

}  // namespace sonde::cli
