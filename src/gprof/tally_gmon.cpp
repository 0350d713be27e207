#include "gprof/tally_gmon.h"

#include <algorithm>

#include "gprof/program.h"

namespace sonde::gprof {
namespace {

// gprof measures code in steps of this many bytes.
constexpr std::uint64_t kStep = 2;

// The code from `start` to the next span counts for `symbol`.
struct Span {
  std::uint64_t start = 0;
  SymbolId symbol;  // none outside the code
  SymbolId entry;   // of the function that it is in
};

class Tallier {
 public:
  Tallier(const binary::Binary& binary, const TallyOptions& options)
      : binary_(binary), options_(options) {
    tally_.by_line = options.by_line;
    add_functions();
    join_cold_halves();
  }

  // A bin is split among symbols by overlap. The rounding is gprof's, so that the times are too.
  void add(const gmon::Histogram& histogram) {
    const std::uint64_t low = histogram.low / kStep;
    const std::uint64_t steps = (histogram.high - histogram.low) / kStep;
    const double bin_width =
        static_cast<double>(steps) / static_cast<double>(histogram.bins.size());
    const auto edge = [&](std::size_t bin) {
      return low + static_cast<std::uint64_t>(bin_width * static_cast<double>(bin));
    };
    tally_.bytes_per_bin = static_cast<std::uint64_t>(bin_width) * kStep;
    for (std::size_t bin = 0; bin < histogram.bins.size(); ++bin) {
      if (histogram.bins[bin] == 0) continue;
      const auto samples = static_cast<double>(histogram.bins[bin]);
      tally_.samples += samples;
      const std::uint64_t end = std::max(edge(bin + 1), edge(bin) + 1);
      spread(edge(bin), end, samples / std::max(bin_width, 1.0));
    }
  }

  void add(const gmon::Arc& arc) {
    const SymbolId caller = span_at(arc.from)->symbol;
    const SymbolId callee = span_at(arc.to)->entry;
    if (caller && callee) tally_.calls.push_back({caller, callee, arc.count});
  }

  void add(const BlockCount& block) {
    const SymbolId symbol = span_at(block.address)->symbol;
    if (symbol) tally_.symbols[symbol].blocks.push_back(block);
  }

  Tally finish() && {
    Table<std::uint8_t, SymbolId> was_called(tally_.symbols.size());
    for (const Call& call : tally_.calls) was_called[call.callee] = true;
    for (const SymbolId id : tally_.symbols.ids()) {
      Symbol& symbol = tally_.symbols[id];
      const bool is_indexed_with_file = symbol.is_local && (was_called[id] || symbol.samples > 0);
      if (options_.by_line || !(options_.with_sources || is_indexed_with_file)) continue;
      const binary::Frame frame = binary_.frames_at(symbol.address).back();
      if (frame.file) symbol.file = frame.file->path;
      symbol.line = frame.line;
    }
    return std::move(tally_);
  }

 private:
  // As in gprof, padding counts for the function before it, but only within a section.
  void add_functions() {
    const std::span<const binary::Function> functions = binary_.functions();
    auto next = functions.begin();
    for (const binary::Section& section : binary_.layout().sections) {
      if (!section.executable || section.address < spans_.back().start) continue;
      if (!binary_.function_at(section.address)) add_leftover(section);
      for (; next != functions.end() && next->address < section.end(); ++next) {
        if (next->address >= section.address) add_function(*next);
      }
      spans_.push_back({section.end()});
    }
  }

  void add_leftover(const binary::Section& section) {
    const SymbolId id = tally_.symbols.add(
        {.name = std::string(section.name), .address = section.address, .is_generated = true});
    spans_.push_back({section.address, id, id});
  }

  void add_function(const binary::Function& function) {
    const bool is_generated = function.kind != binary::FunctionKind::kSymbol;
    const bool is_local = !is_generated && function.binding == binary::Binding::kLocal;
    if (const binary::Function* whole = binary_.warm_half_of(function)) {
      cold_spans_.emplace_back(spans_.size(), whole->address);
      spans_.push_back({function.address});
      return;
    }
    if (is_local && options_.hide_local && last_entry_) {
      spans_.push_back({function.address, last_entry_, last_entry_});
      return;
    }
    last_entry_ = tally_.symbols.add({.name = binary_.label(function),
                                      .address = function.address,
                                      .is_local = is_local,
                                      .is_generated = is_generated});
    spans_.push_back({function.address, last_entry_, last_entry_});
    if (options_.by_line) add_lines(function, last_entry_);
  }

  void join_cold_halves() {
    for (const auto& [index, whole_address] : cold_spans_) {
      const SymbolId entry = span_at(whole_address)->entry;
      spans_[index].symbol = spans_[index].entry = entry;
    }
  }

  void add_lines(const binary::Function& function, SymbolId entry) {
    SymbolId current = entry;
    for (const binary::LineRange& range : binary_.lines_of(function)) {
      if (!range.file || range.line == 0 || !function.contains(range.address)) continue;
      const Symbol& last = tally_.symbols[current];
      if (last.line == range.line && last.file == range.file->path) continue;
      if (last.line != 0) {
        current = tally_.symbols.add({.name = last.name,
                                      .address = range.address,
                                      .is_local = last.is_local,
                                      .is_entry = false});
        spans_.push_back({range.address, current, entry});
      }
      tally_.symbols[current].file = range.file->path;
      tally_.symbols[current].line = range.line;
    }
  }

  std::vector<Span>::const_iterator span_at(std::uint64_t address) const {
    return std::ranges::upper_bound(spans_, address, {}, &Span::start) - 1;
  }

  void spread(std::uint64_t first_step, std::uint64_t end_step, double samples_per_step) {
    for (auto span = span_at(first_step * kStep);
         span + 1 != spans_.end() && span->start / kStep < end_step; ++span) {
      const std::uint64_t start = std::max(first_step, span->start / kStep);
      const std::uint64_t end = std::min(end_step, (span + 1)->start / kStep);
      if (!span->symbol || end <= start) continue;
      tally_.symbols[span->symbol].samples += static_cast<double>(end - start) * samples_per_step;
    }
  }

  const binary::Binary& binary_;
  const TallyOptions options_;
  Tally tally_;
  std::vector<Span> spans_{Span{}};
  std::vector<std::pair<std::size_t, std::uint64_t>> cold_spans_;  // with their function's address
  SymbolId last_entry_;
};

}  // namespace

Tally tally_gmon(const binary::Binary& binary, const gmon::Data& data,
                 const std::vector<gmon::Arc>& unmade_calls, const TallyOptions& options) {
  Tallier tallier(binary, options);
  for (const gmon::Histogram& histogram : data.histograms) tallier.add(histogram);
  for (const gmon::Arc& arc : data.arcs) tallier.add(arc);
  for (const gmon::Arc& arc : unmade_calls) tallier.add(arc);
  for (const auto& [address, count] : data.block_counts) tallier.add(BlockCount{address, count});
  Tally tally = std::move(tallier).finish();
  tally.clock = data.clock;
  return tally;
}

}  // namespace sonde::gprof
