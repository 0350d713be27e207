#include "callgraph/call_graph.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "callgraph/graph_builder.h"

namespace sonde::callgraph {
namespace {

using binary::AddressRange;
using SiteLists = std::vector<std::vector<Site>>;

// Each round finds the functions that those of the round before call through registers.
constexpr int kMostRoundsOverGaps = 3;
constexpr std::size_t kMostNamesInWarning = 5;

// Adds the called addresses that lie in gaps, and keeps the list sorted.
void add_called(const SiteLists& lists, const std::vector<AddressRange>& gaps,
                std::vector<std::uint64_t>& called) {
  for (const std::vector<Site>& sites : lists) {
    for (const Site& site : sites) {
      const Value& destination = site.destination;
      if (destination.kind != Value::Kind::kConstant || (site.is_jump && site.is_direct)) continue;
      if (binary::range_at(gaps, destination.number)) called.push_back(destination.number);
    }
  }
  std::ranges::sort(called);
  called.erase(std::ranges::unique(called).begin(), called.end());
}

// Takes out the inferred routines that are called in their middle, and gives their code.
std::vector<AddressRange> take_misjudged(const std::vector<std::uint64_t>& called,
                                         std::vector<Routine>& routines, SiteLists& sites) {
  std::vector<AddressRange> taken;
  for (std::size_t index = routines.size(); index-- > 0;) {
    if (routines[index].function) break;
    const auto next = std::ranges::upper_bound(called, routines[index].entry());
    if (next == called.end() || !routines[index].contains(*next)) continue;
    taken.push_back(routines[index].parts.front());
    std::swap(routines[index], routines.back());
    std::swap(sites[index], sites.back());
    routines.pop_back();
    sites.pop_back();
  }
  return taken;
}

void add_routines_of_gaps(const binary::Binary& binary, const std::vector<AddressRange>& gaps,
                          std::vector<Routine>& routines, SiteLists& sites) {
  binary::Disassembler disassembler(binary.target());
  std::vector<std::uint64_t> called = {binary.layout().entry};
  add_called(sites, gaps, called);
  for (int round = 0; round < kMostRoundsOverGaps; ++round) {
    std::vector<Routine> found;
    for (const AddressRange& code : round == 0 ? gaps : take_misjudged(called, routines, sites)) {
      std::ranges::move(split_gap(binary, disassembler, code, called), std::back_inserter(found));
    }
    SiteLists found_sites = find_sites(binary, found);
    add_called(found_sites, gaps, called);
    std::ranges::move(found, std::back_inserter(routines));
    std::ranges::move(found_sites, std::back_inserter(sites));
  }
}

void warn_of_foreign_code(const binary::Binary& binary, std::vector<std::string>& warnings) {
  std::map<std::string_view, std::vector<std::string>> by_isa;
  for (const binary::Function& function : binary.functions()) {
    if (!function.foreign_isa.empty())
      by_isa[function.foreign_isa].push_back(binary.label(function));
  }
  for (const auto& [isa, names] : by_isa) {
    warnings.push_back(fmt::format(
        "sonde does not read {0} code, so the calls made by these functions are missing: {1}. "
        "Build without {0} to see them.",
        isa, list_some(names, kMostNamesInWarning)));
  }
}

void check_readable(const binary::Binary& binary) {
  if (binary.target().isa == binary::Isa::kOther) {
    throw Error(
        "{} is for a CPU whose code sonde does not read; it reads x86, AArch64, MIPS and RISC-V 64",
        binary.path());
  }
  if (binary.layout().cut_short) {
    throw Error("{} is cut short; build or copy it again", binary.path());
  }
  const auto holds_code = [&](const binary::Section& section) {
    return section.executable && !binary.bytes_at(section.address, 1).empty();
  };
  if (std::ranges::none_of(binary.layout().sections, holds_code)) {
    throw Error("{} holds no machine code; if it is a debug file, give the program itself",
                binary.path());
  }
}

}  // namespace

NodeId CallGraph::function_at(std::uint64_t address) const {
  const Code* found = binary::range_at(code, address);
  return found ? found->function : NodeId();
}

CallGraph find_calls(const binary::Binary& binary) {
  check_readable(binary);
  std::vector<Routine> routines = list_routines(binary);
  SiteLists sites = find_sites(binary, routines);
  const std::string_view foreign_isa = binary.layout().foreign_isa;
  if (foreign_isa.empty()) add_routines_of_gaps(binary, find_gaps(binary), routines, sites);

  CallGraph graph = build_graph(binary, routines, sites);
  warn_of_foreign_code(binary, graph.warnings);
  if (binary.is_stripped()) {
    graph.warnings.push_back(fmt::format(
        "{} is stripped, so {}. Install its debug file, or give a copy that is not stripped.",
        binary.path(),
        foreign_isa.empty()
            ? "the functions that it does not export are named by address"
            : fmt::format("its {} code cannot be told from the rest, and the functions "
                          "that it does not export are missing",
                          foreign_isa)));
  }
  return graph;
}

}  // namespace sonde::callgraph
