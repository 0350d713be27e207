#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "callgraph/writers.h"
#include "cli/commands.h"
#include "cli/symbol_options.h"
#include "import/load.h"

namespace sonde::cli {
namespace {

constexpr std::int64_t kDeepest = 1'000'000;

Help help() {
  return {
      .usage = "callgraph [OPTIONS] BINARY [PROFILE...]",
      .description =
          "Finds who calls whom from the machine code of a program or library, without\n"
          "running it. Reads x86-64, i386, x32, AArch64, MIPS and RISC-V 64. Given\n"
          "recordings or gmon.out files, it marks the calls that ran and lists the\n"
          "functions that were not seen to.",
      .examples =
          "  sonde callgraph ./app\n"
          "  sonde callgraph --to malloc --depth 2 ./app\n"
          "  sonde callgraph --from main --format dot ./app | dot -Tsvg > calls.svg\n"
          "  sonde callgraph ./app gmon.out\n",
  };
}

}  // namespace

int run_callgraph(const Arguments& arguments) {
  std::string format = "text";
  callgraph::Filter filter;
  Options options("callgraph", help());
  options.choice("--format", "FORMAT", {"text", "tsv", "dot", "json"}, format, "The output");
  options.texts("--from", "FUNCTION", filter.from,
                "Only what this function leads to; may be repeated");
  options.texts("--to", "FUNCTION", filter.to, "Only what leads to this function; may be repeated");
  options.integer("--depth", "N", 1, kDeepest, filter.depth,
                  "Follow at most N calls from --from or back from --to");
  const SymbolOptions symbol_options(options);
  const auto operands = options.parse(arguments);
  if (!operands) return 0;
  if (operands->empty()) throw UsageError("name the program or library to read");
  if (filter.depth && filter.from.empty() && filter.to.empty()) {
    throw UsageError("--depth counts from a function; add --from or --to");
  }

  symbol_options.apply();
  const binary::Binary binary(operands->front());
  std::optional<model::Profile> profile;
  if (operands->size() > 1) profile = import::load(*operands);
  const callgraph::CallGraph graph = callgraph::find_calls(binary);
  callgraph::Listing listing{binary, graph, callgraph::select(binary, graph, filter)};
  if (profile) listing.coverage = callgraph::find_coverage(binary, graph, *profile);

  for (const std::string& warning : graph.warnings) {
    fmt::print(stderr, "sonde: warning: {}\n", printable(warning));
  }
  if (format == "text") callgraph::write_text(listing, stdout);
  if (format == "tsv") callgraph::write_tsv(listing, stdout);
  if (format == "dot") callgraph::write_dot(listing, stdout);
  if (format == "json") callgraph::write_json(listing, stdout);
  return 0;
}

}  // namespace sonde::cli
