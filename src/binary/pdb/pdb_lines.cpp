// Lines and inlining from a PDB file.

#include <span>
#include <unordered_map>

#include "binary/pdb/pdb.h"

namespace sonde::binary {
namespace {

class PdbLines final : public DebugInfo {
 public:
  explicit PdbLines(Pdb& pdb) : pdb_(pdb) {
    for (const PdbProcedure& procedure : pdb.procedures()) {
      const auto [entry, is_new] = by_name_.emplace(procedure.name, &procedure);
      if (!is_new && entry->second && entry->second->address != procedure.address) {
        entry->second = nullptr;
      }
    }
  }

  std::vector<DebugFrame> frames_at(std::uint64_t address) override {
    const PdbProcedure* procedure = range_at(pdb_.procedures(), address);
    if (!procedure) return {};
    const PdbUnit& unit = unit_of(*procedure);
    std::vector<DebugFrame> frames = {
        frame_at(function_of(*procedure), unit, range_at(unit.lines, address))};
    for (const PdbInlineSite& site : sites_of(*procedure)) {
      if (const PdbLine* line = range_at(site.lines, address)) {
        frames.push_back(frame_at(function_of(site, unit), unit, line));
      }
    }
    std::ranges::reverse(frames);
    return frames;
  }

  std::vector<LineRange> lines_in(const AddressRange& range) override {
    const PdbProcedure* procedure = range_at(pdb_.procedures(), range.address);
    if (!procedure) return {};
    const PdbUnit& unit = unit_of(*procedure);
    // Each inlined copy is painted over what holds it.
    std::vector<const PdbLine*> by_byte(std::min<std::uint64_t>(range.size, kLargestFunction));
    const auto paint = [&](const PdbLine& line) {
      const std::uint64_t end = std::min(line.end(), range.address + by_byte.size());
      for (std::uint64_t at = std::max(line.address, range.address); at < end; ++at) {
        by_byte[at - range.address] = &line;
      }
    };
    for (auto line = std::ranges::lower_bound(unit.lines, range.address, {}, &PdbLine::address);
         line != unit.lines.end() && line->address < range.end(); ++line) {
      paint(*line);
    }
    for (const PdbInlineSite& site : sites_of(*procedure)) std::ranges::for_each(site.lines, paint);

    std::vector<LineRange> lines;
    for (std::size_t at = 0; at < by_byte.size(); ++at) {
      const PdbLine* line = by_byte[at];
      if (!line || !file_of(unit, *line)) continue;
      if (at == 0 || line != by_byte[at - 1]) {
        lines.push_back({{range.address + at, 0}, file_of(unit, *line), line->line});
      }
      ++lines.back().size;
    }
    return lines;
  }

 private:
  static constexpr std::uint64_t kLargestFunction = 16 << 20;

  const PdbUnit& unit_of(const PdbProcedure& procedure) {
    const auto [entry, is_new] = units_.try_emplace(procedure.unit);
    if (is_new) entry->second = pdb_.read_unit(procedure.unit);
    return entry->second;
  }

  std::span<const PdbInlineSite> sites_of(const PdbProcedure& procedure) {
    return std::ranges::equal_range(unit_of(procedure).sites, procedure.address, {},
                                    &PdbInlineSite::procedure);
  }

  const SourceFile* file_of(const PdbUnit& unit, const PdbLine& line) {
    const SourceFile& file = unit.files[line.file];
    if (file.path.empty()) return nullptr;
    const SourceFile*& known = interned_[&file];
    if (!known) known = intern(file);
    return known;
  }

  DebugFrame frame_at(const DebugFunction& function, const PdbUnit& unit, const PdbLine* line) {
    return line ? DebugFrame{&function, file_of(unit, *line), line->line} : DebugFrame{&function};
  }

  const DebugFunction& function_of(const PdbProcedure& procedure) {
    const auto [entry, is_new] = real_.try_emplace(&procedure);
    DebugFunction& function = entry->second;
    if (!is_new) return function;
    const PdbUnit& unit = unit_of(procedure);
    const DebugFrame start = frame_at(function, unit, range_at(unit.lines, procedure.address));
    function = {std::string(procedure.name), {}, start.file, start.line, procedure.address};
    return function;
  }

  // Only its name ties an inlined copy to the function's own body.
  const DebugFunction& function_of(const PdbInlineSite& site, const PdbUnit& unit) {
    const auto [entry, is_new] = inlined_.try_emplace(site.inlinee);
    DebugFunction& function = entry->second;
    if (!is_new) return function;
    function = {pdb_.name_of_inlinee(site.inlinee),
                {},
                file_of(unit, site.declaration),
                site.declaration.line};
    const auto body = by_name_.find(function.name);
    if (body != by_name_.end() && body->second &&
        function_of(*body->second).file == function.file) {
      function.body = body->second->address;
    }
    return function;
  }

  Pdb& pdb_;
  std::unordered_map<std::string_view, const PdbProcedure*> by_name_;  // null if several have it
  std::unordered_map<std::uint32_t, PdbUnit> units_;
  std::unordered_map<const SourceFile*, const SourceFile*> interned_;
  std::unordered_map<const PdbProcedure*, DebugFunction> real_;
  std::unordered_map<std::uint32_t, DebugFunction> inlined_;
};

}  // namespace

std::unique_ptr<DebugInfo> open_pdb_lines(Pdb& pdb) { return std::make_unique<PdbLines>(pdb); }

}  // namespace sonde::binary
