#include "binary/go/pclntab.h"

#include <llvm/Support/DataExtractor.h>

#include <unordered_map>

#include "binary/string_at.h"

namespace sonde::binary {
namespace {

constexpr std::uint64_t kMagic118 = 0xfffffff0;
constexpr std::uint64_t kMagic120 = 0xfffffff1;
constexpr std::uint64_t kInstructionUnitOffset = 6;
constexpr std::uint64_t kWordSizeOffset = 7;
constexpr std::uint64_t kHeaderWordsOffset = 8;
constexpr unsigned kField = 4;
constexpr unsigned kIndexRow = 2 * kField;  // an offset into the code, and one to the record

enum HeaderWord { kFunctionCount, kFileCount, kText, kNames, kUnits, kFiles, kValues, kFunctions };
enum RecordField { kName = 1, kFrameSteps = 4, kFileSteps = 5, kLineSteps = 6, kUnit = 8 };
constexpr std::uint64_t kFlagsOffset118 = 37;
constexpr std::uint64_t kFlagsOffset120 = 41;
enum Flag { kTopFrame = 1, kWritesStackPointer = 2 };

std::vector<GoFunction> read_functions(const GoTable& table) {
  const auto read = [&](std::uint64_t at) {
    return table.target.read(table.functions, at, kField);
  };
  std::vector<GoFunction> functions;
  for (std::uint64_t at = 0; at < table.function_count * kIndexRow; at += kIndexRow) {
    const std::uint64_t start = read(at);
    const std::uint64_t end = read(at + kIndexRow);
    if (end > start) functions.push_back({{table.text + start, end - start}, read(at + kField)});
  }
  sort_by_address(functions);
  return functions;
}

std::uint64_t field_of(const GoTable& table, const GoFunction& function, RecordField field) {
  return table.target.read(table.functions, function.record + field * kField, kField);
}

struct Step : AddressRange {
  std::uint32_t value = 0;
};

// Pairs of a change to the value, in zigzag form, and a length of code.
std::vector<Step> read_steps(const GoTable& table, const GoFunction& function, RecordField field) {
  const llvm::DataExtractor data(table.pc_values, true, 0);
  std::uint64_t at = field_of(table, function, field);
  std::vector<Step> steps;
  Step step{{function.address, 0}, static_cast<std::uint32_t>(-1)};
  while (at != 0 && step.end() < function.end()) {
    const std::uint64_t change = data.getULEB128(&at);
    if (change == 0 && !steps.empty()) break;
    step.value += (change >> 1) ^ -(change & 1);
    step.address = step.end();
    step.size = data.getULEB128(&at) * table.instruction_unit;
    steps.push_back(step);
  }
  return steps;
}

class GoLines : public DebugInfo {
 public:
  explicit GoLines(const GoTable& table) : table_(table), functions_(read_functions(table)) {}

  std::vector<DebugFrame> frames_at(std::uint64_t address) override {
    const std::vector<LineRange> lines = lines_in({address, 1});
    if (lines.empty()) return {};
    return {{describe(*range_at(functions_, address)), lines[0].file, lines[0].line}};
  }

  std::vector<LineRange> lines_in(const AddressRange& range) override {
    const GoFunction* function = range_at(functions_, range.address);
    if (!function) return {};
    const std::vector<Step> files = read_steps(table_, *function, kFileSteps);
    std::vector<LineRange> lines;
    for (const Step& line : read_steps(table_, *function, kLineSteps)) {
      if (line.end() <= range.address || line.address >= range.end()) continue;
      const Step* file = range_at(files, std::max(line.address, range.address));
      if (file) lines.push_back({line, file_of(*function, file->value), line.value});
    }
    return lines;
  }

 private:
  // Other lines may be those of an inlined function.
  const DebugFunction* describe(const GoFunction& function) {
    const auto [known, is_new] = described_.try_emplace(function.address);
    if (!is_new) return &known->second;
    known->second.language = Language::kGo;
    if (const std::vector<LineRange> entry = lines_in({function.address, 1}); !entry.empty()) {
      known->second.file = entry[0].file;
      known->second.line = entry[0].line;
    }
    return &known->second;
  }

  const SourceFile* file_of(const GoFunction& function, std::uint32_t index) {
    const std::uint64_t row = field_of(table_, function, kUnit) + index;
    const std::uint64_t name = table_.target.read(table_.unit_files, row * kField, kField);
    return intern({std::string(string_at(table_.file_names, name))});
  }

  GoTable table_;
  std::vector<GoFunction> functions_;
  std::unordered_map<std::uint64_t, DebugFunction> described_;
};

}  // namespace

std::optional<GoTable> GoTable::parse(std::string_view bytes, const Target& target) {
  const std::uint64_t magic = target.read(bytes, 0, kField);
  if (magic != kMagic118 && magic != kMagic120) return std::nullopt;
  if (target.read(bytes, kWordSizeOffset, 1) != target.word_size) return std::nullopt;
  const auto word = [&](HeaderWord index) {
    return target.read(bytes, kHeaderWordsOffset + index * target.word_size, target.word_size);
  };
  const auto part = [&](HeaderWord index) {
    return bytes.substr(std::min(word(index), bytes.size()));
  };
  return GoTable{
      .target = target,
      .instruction_unit = target.read(bytes, kInstructionUnitOffset, 1),
      .function_count = std::min(word(kFunctionCount), part(kFunctions).size() / kIndexRow),
      .flags_offset = magic == kMagic118 ? kFlagsOffset118 : kFlagsOffset120,
      .names = part(kNames),
      .unit_files = part(kUnits),
      .file_names = part(kFiles),
      .pc_values = part(kValues),
      .functions = part(kFunctions),
  };
}

AddressRange GoTable::code() const {
  return {text, target.read(functions, function_count * kIndexRow, kField)};
}

GoFrames::GoFrames(const GoTable& table) : table_(table), functions_(read_functions(table)) {}

std::optional<GoFrame> GoFrames::at(std::uint64_t address) const {
  const GoFunction* function = range_at(functions_, address);
  if (!function) return std::nullopt;
  const std::vector<Step> sizes = read_steps(table_, *function, kFrameSteps);
  const Step* size = range_at(sizes, address);
  if (!size) return std::nullopt;
  const std::uint64_t flags =
      table_.target.read(table_.functions, function->record + table_.flags_offset, 1);
  return GoFrame{.function = string_at(table_.names, field_of(table_, *function, kName)),
                 .size = size->value,
                 .is_outermost = (flags & kTopFrame) != 0,
                 .switches_stack = (flags & kWritesStackPointer) != 0};
}

std::vector<Symbol> read_go_symbols(const GoTable& table) {
  std::vector<Symbol> symbols;
  for (const GoFunction& function : read_functions(table)) {
    const std::string_view name = string_at(table.names, field_of(table, function, kName));
    symbols.push_back({{function, name, FunctionKind::kSymbol, Binding::kGlobal}});
    symbols.back().language = Language::kGo;
  }
  return symbols;
}

std::unique_ptr<DebugInfo> open_go_lines(const GoTable& table) {
  return std::make_unique<GoLines>(table);
}

}  // namespace sonde::binary
