// Annotated source and instructions.

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "compat/display/views/subject_code.h"
#include "compat/display/views/text_layout.h"
#include "compat/display/views/views.h"
#include "compat/note.h"
#include "gprof/source_text.h"
#include "query/tally.h"
#include "report/machine_code.h"

namespace sonde::compat::display {
namespace {

using model::LocationId;

constexpr std::string_view kHotMark = "## ";

// Lines of text, some with figures before them.
class Listing {
 public:
  Listing(Session& session, const SubjectCode& code, std::vector<std::string> source)
      : session_(session), code_(code), source_(std::move(source)) {}

  std::size_t source_lines() const { return source_.size(); }
  std::size_t number_width() const { return std::to_string(source_.size()).size(); }

  void add(std::string text, SeriesCosts costs = {}) {
    lines_.push_back({.name = std::move(text), .costs = std::move(costs), .rank = 0});
  }
  void add_source(std::size_t number, SeriesCosts costs = {}) {
    add(source_[number - 1], std::move(costs));
    lines_.back().rank = number;
  }
  void add_function(const binary::Function& body) {
    const binary::SourceFunction& known =
        *code_.object.binary->frames_at(body.address).back().function;
    const model::Function function{known.name, known.signature, known.symbol};
    add(fmt::format("<Function: {}>", function_name(function, module(), session_.settings.names)));
  }

  void print(std::uint64_t threshold) const {
    std::vector<Column> columns = Columns(session_, session_.metrics).all();
    std::erase_if(columns,
                  [](const Column& column) { return column.metric.flavor == Flavor::kNone; });
    std::vector<Row> figures;
    std::ranges::copy_if(lines_, std::back_inserter(figures),
                         [](const Row& line) { return !line.costs.empty(); });
    const TextLayout layout(columns, figures);
    const std::vector<std::int64_t> largest = largest_values(columns, figures);
    const Row whole = total_row(session_);

    session_.print("Source file: {0}\nObject file: {1}\nLoad Object: {1}\n\n",
                   code_.file.path.empty() ? "(unknown)" : printable(code_.file.path),
                   printable(module().path));
    for (const std::string& line : layout.heading()) session_.print("   {}\n", line);
    // The text starts at a tab stop, so that its own tabs line up.
    constexpr std::size_t kTabStop = 8;
    const std::size_t needed = kHotMark.size() + layout.figures_width() + number_width() + 2;
    const std::size_t margin = (needed + kTabStop - 1) / kTabStop * kTabStop;
    for (const Row& line : lines_) {
      std::string start;
      if (!line.costs.empty()) {
        start = is_hot(line, columns, largest, threshold) ? kHotMark : "   ";
        start += layout.line(line, whole);
      }
      const std::string number = line.rank == 0 ? "" : fmt::format("{}. ", line.rank);
      session_.print("{}{:>{}}{}\n", start, number, margin - start.size(),
                     gprof::printable_source(line.name));
    }
  }

 private:
  const model::Module& module() const { return session_.scope().profile().modules[code_.module]; }

  static std::vector<std::int64_t> largest_values(const std::vector<Column>& columns,
                                                  const std::vector<Row>& rows) {
    std::vector<std::int64_t> largest(columns.size());
    for (const Row& row : rows) {
      for (std::size_t index = 0; index < columns.size(); ++index) {
        largest[index] = std::max(largest[index], columns[index].value(row));
      }
    }
    return largest;
  }

  static bool is_hot(const Row& row, const std::vector<Column>& columns,
                     const std::vector<std::int64_t>& largest, std::uint64_t threshold) {
    return std::ranges::any_of(std::views::iota(0U, columns.size()), [&](std::size_t index) {
      const double value = columns[index].value(row);
      return value > 0 && value * 100 > static_cast<double>(largest[index]) * threshold;
    });
  }

  Session& session_;
  const SubjectCode& code_;
  std::vector<std::string> source_;
  std::vector<Row> lines_;  // the rank of a line of source is its number
};

// The costs under the keys that `key_of(location)` gives. A location may have none.
template <typename KeyOf>
std::map<std::uint64_t, SeriesCosts> costs_by(const Scope& scope, KeyOf key_of) {
  return costs_in_each_series<std::uint64_t>(scope, [&](const query::StackTree& tree) {
    return query::tally<std::uint64_t>(tree, [&](LocationId location, LocationId, auto add) {
      if (const std::optional<std::uint64_t> key = key_of(location)) add(*key);
    });
  });
}

// Inlined code counts at its call, unless that is in another file.
std::optional<std::uint64_t> line_in(const Code& code, LocationId location,
                                     const std::string& path) {
  const auto is_wanted = [&](model::SourceFileId file) {
    return file && code.profile().files[file].path == path;
  };
  const model::Frame& frame = code.profile().frames_of(location).front();
  if (is_wanted(frame.file)) return frame.line;
  for (const Code::InlinedFrame& inner : code.detail(location).inlined) {
    if (is_wanted(inner.file)) return inner.line;
  }
  return std::nullopt;
}

class Disassembly {
 public:
  Disassembly(Session& session, const SubjectCode& code, Listing& listing)
      : scope_(session.scope()),
        code_(code),
        listing_(listing),
        machine_code_(*code.object.binary) {
    // A sample lies within its instruction, but not always at its start.
    for (const binary::Function* body : code.bodies) {
      bodies_.emplace_back(body, machine_code_.lines_of(*body));
      for (const auto& line : bodies_.back().second) ends_[line.address + line.size] = line.address;
    }
    costs_ = costs_by(scope_, [&](LocationId id) { return instruction_at(id); });
  }

  void list() {
    for (const auto& [body, lines] : bodies_) {
      for (const report::MachineCode::Line& line : lines) {
        const std::uint32_t number = source_line_at(line.address);
        add_source_up_to(number);
        if (line.address == body->address) listing_.add_function(*body);
        SeriesCosts& costs = costs_[line.address];
        costs.resize(scope_.series_count());
        listing_.add(
            fmt::format("[{:>{}}] {:8x}:  {}{}", number == 0 ? "?" : std::to_string(number),
                        listing_.number_width(), line.address, line.text,
                        line.target.empty() ? "" : " <" + line.target + ">"),
            costs);
      }
    }
    add_source_up_to(listing_.source_lines());
  }

 private:
  std::optional<std::uint64_t> instruction_at(LocationId id) const {
    const model::Location& location = scope_.profile().locations[id];
    const auto found = ends_.upper_bound(location.address);
    if (location.module != code_.module || found == ends_.end()) return std::nullopt;
    return found->second <= location.address ? std::optional(found->second) : std::nullopt;
  }

  std::uint32_t source_line_at(std::uint64_t address) const {
    const binary::Frame frame = code_.object.binary->frames_at(address).back();
    return frame.file && frame.file->path == code_.file.path ? frame.line : 0;
  }

  void add_source_up_to(std::size_t number) {
    while (shown_ < std::min(number, listing_.source_lines())) listing_.add_source(++shown_);
  }

  const Scope& scope_;
  const SubjectCode& code_;
  Listing& listing_;
  report::MachineCode machine_code_;
  std::vector<std::pair<const binary::Function*, std::vector<report::MachineCode::Line>>> bodies_;
  std::map<std::uint64_t, std::uint64_t> ends_;  // the start of each instruction, by its end
  std::map<std::uint64_t, SeriesCosts> costs_;
  std::size_t shown_ = 0;
};

std::vector<std::string> source_of(Session& session, const SubjectCode& code, bool is_needed) {
  symbolize::SourceText source = read_source(session, code);
  if (source.lines.empty() && is_needed) {
    throw Error(
        "the source {} is missing, has changed, or lies outside this folder; give pathmap or "
        "addpath for the text that was compiled",
        code.file.path);
  }
  if (source.problem && !source.lines.empty()) print_note(*source.problem);
  if (code.file.checksum.empty() && !source.lines.empty())
    print_note(symbolize::remark_on_unchecked(code.file));
  return std::move(source.lines);
}

}  // namespace

void show_source(Session& session, const Words& words) {
  const SubjectCode code = find_code(session, words);
  if (code.file.path.empty()) {
    throw Error("'{}' has no line numbers; compile it with -g", Wanted(words).name);
  }
  const Scope& scope = session.scope();
  std::map<std::uint64_t, SeriesCosts> costs =
      costs_by(scope, [&](LocationId id) { return line_in(scope.code(), id, code.file.path); });
  std::multimap<std::uint64_t, const binary::Function*> starts;
  for (const binary::Function* body : code.bodies_of_file()) {
    const binary::SourceFunction& function =
        *code.object.binary->frames_at(body->address).back().function;
    if (function.body == body) starts.emplace(function.line, body);
    for (const binary::LineRange& range : code.object.binary->lines_of(*body)) {
      if (range.file && range.file->path == code.file.path)
        costs[range.line].resize(scope.series_count());
    }
    costs[function.line].resize(scope.series_count());
  }

  Listing listing(session, code, source_of(session, code, true));
  for (std::size_t number = 1; number <= listing.source_lines(); ++number) {
    for (auto [start, end] = starts.equal_range(number); start != end; ++start) {
      listing.add_function(*start->second);
    }
    listing.add_source(number, std::move(costs[number]));
  }
  listing.print(session.settings.source_threshold);
}

void show_disassembly(Session& session, const Words& words) {
  const SubjectCode code = find_code(session, words);
  if (code.bodies.empty()) {
    throw Error("cannot disassemble '{}': {}", Wanted(words).name,
                code.object.problem ? code.object.problem->cause + " " + code.object.problem->remedy
                                    : "no file holds code of that name");
  }
  Listing listing(session, code,
                  code.file.path.empty() ? Words() : source_of(session, code, false));
  Disassembly(session, code, listing).list();
  listing.print(session.settings.disasm_threshold);
}

}  // namespace sonde::compat::display
