#include "binary/pdb/unit_reader.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/CodeView/DebugChecksumsSubsection.h>
#include <llvm/DebugInfo/CodeView/DebugInlineeLinesSubsection.h>
#include <llvm/DebugInfo/CodeView/DebugLinesSubsection.h>
#include <llvm/DebugInfo/CodeView/Line.h>

#include <unordered_map>

#include "binary/string_at.h"

namespace sonde::binary {
namespace {

namespace cv = llvm::codeview;

// An inline site's lines are a little program. A line lasts until the next, or for a stated length.
class SiteDecoder {
 public:
  explicit SiteDecoder(PdbInlineSite& site) : lines_(site.lines), at_(site.declaration) {
    at_.address = site.procedure;
  }

  void set_file(std::uint32_t file) { at_.file = file; }

  void apply(const cv::DecodedAnnotation& step) {
    using Code = cv::BinaryAnnotationsOpCode;
    if (step.OpCode == Code::ChangeLineOffset ||
        step.OpCode == Code::ChangeCodeOffsetAndLineOffset) {
      at_.line += step.S1;
    }
    if (step.OpCode == Code::ChangeCodeOffset ||
        step.OpCode == Code::ChangeCodeOffsetAndLineOffset) {
      begin_line(step.U1);
    } else if (step.OpCode == Code::ChangeCodeLength) {
      at_.address += step.U1;
      end_line(at_.address);
    } else if (step.OpCode == Code::ChangeCodeLengthAndCodeOffset) {
      begin_line(step.U2);
      end_line(at_.address + step.U1);
    }
  }

 private:
  void begin_line(std::uint32_t distance) {
    at_.address += distance;
    end_line(at_.address);
    lines_.push_back(at_);
    is_open_ = true;
  }

  void end_line(std::uint64_t end) {
    if (std::exchange(is_open_, false)) lines_.back().size = end - lines_.back().address;
  }

  std::vector<PdbLine>& lines_;
  PdbLine at_;
  bool is_open_ = false;
};

class UnitReader {
 public:
  UnitReader(const llvm::pdb::ModuleDebugStreamRef& stream, std::string_view strings,
             const PeFile& file)
      : stream_(stream), strings_(strings), file_(file) {}

  PdbUnit read() && {
    unit_.files.emplace_back();  // stands for any that is unknown
    for_each_subsection<cv::DebugChecksumsSubsectionRef>(&UnitReader::add_files);
    for_each_subsection<cv::DebugLinesSubsectionRef>(&UnitReader::add_lines);
    for_each_subsection<cv::DebugInlineeLinesSubsectionRef>(&UnitReader::add_declarations);
    add_sites();
    sort_by_address(unit_.lines);
    std::ranges::stable_sort(unit_.sites, {}, &PdbInlineSite::procedure);
    return std::move(unit_);
  }

 private:
  template <typename Subsection>
  void for_each_subsection(void (UnitReader::*add)(const Subsection&)) {
    for (const cv::DebugSubsectionRecord& record : stream_.subsections()) {
      Subsection subsection;
      if (record.kind() != subsection.kind()) continue;
      const llvm::BinaryStreamReader bytes(record.getRecordData());
      if (!llvm::errorToBool(subsection.initialize(bytes))) (this->*add)(subsection);
    }
  }

  void add_files(const cv::DebugChecksumsSubsectionRef& files) {
    for (auto entry = files.begin(); entry != files.end(); ++entry) {
      const std::string_view path = string_at(strings_, entry->FileNameOffset);
      file_by_offset_[entry.offset()] = unit_.files.size();
      const bool is_md5 = entry->Kind == cv::FileChecksumKind::MD5;
      SourceFile file = {std::string(path), is_md5 ? llvm::toHex(entry->Checksum, true) : ""};
      std::ranges::replace(file.path, '\\', '/');
      unit_.files.push_back(std::move(file));
    }
  }

  void add_lines(const cv::DebugLinesSubsectionRef& blocks) {
    const cv::LineFragmentHeader& header = *blocks.header();
    const std::uint64_t start = file_.address_in(header.RelocSegment, header.RelocOffset);
    std::vector<PdbLine> lines;
    for (const cv::LineColumnEntry& block : blocks) {
      for (const cv::LineNumberEntry& entry : block.LineNumbers) {
        const cv::LineInfo info(entry.Flags);
        const bool is_real = !info.isAlwaysStepInto() && !info.isNeverStepInto();
        if (entry.Offset >= header.CodeSize) continue;
        lines.push_back({{start + entry.Offset, 0},
                         file_by_offset_[block.NameIndex],
                         is_real ? info.getStartLine() : 0});
      }
    }
    std::ranges::stable_sort(lines, {}, &PdbLine::address);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::uint64_t end =
          i + 1 < lines.size() ? lines[i + 1].address : start + header.CodeSize;
      lines[i].size = end - lines[i].address;
      if (lines[i].size > 0) unit_.lines.push_back(lines[i]);
    }
  }

  void add_declarations(const cv::DebugInlineeLinesSubsectionRef& inlinees) {
    for (const cv::InlineeSourceLine& entry : inlinees) {
      declarations_[entry.Header->Inlinee.getIndex()] = {
          {}, file_by_offset_[entry.Header->FileID], entry.Header->SourceLineNum};
    }
  }

  void add_sites() {
    std::uint64_t procedure = 0;
    for (const cv::CVSymbol& symbol : stream_.symbols(nullptr)) {
      if (const auto found = pdb_procedure(symbol)) {
        procedure = file_.address_in(found->Segment, found->CodeOffset);
      }
      const auto record = pdb_symbol_as<cv::InlineSiteSym>(symbol, cv::S_INLINESITE);
      if (!record) continue;
      const std::uint32_t inlinee = record->Inlinee.getIndex();
      PdbInlineSite site = {procedure, inlinee, declarations_[inlinee]};
      SiteDecoder decoder(site);
      for (const cv::DecodedAnnotation& step : record->annotations()) {
        if (step.OpCode == cv::BinaryAnnotationsOpCode::ChangeFile) {
          decoder.set_file(file_by_offset_[step.U1]);
        }
        decoder.apply(step);
      }
      unit_.sites.push_back(std::move(site));
    }
  }

  const llvm::pdb::ModuleDebugStreamRef& stream_;
  std::string_view strings_;
  const PeFile& file_;
  PdbUnit unit_;
  std::unordered_map<std::uint32_t, std::uint32_t> file_by_offset_;
  std::unordered_map<std::uint32_t, PdbLine> declarations_;
};

}  // namespace

std::optional<cv::ProcSym> pdb_procedure(const cv::CVSymbol& symbol) {
  return pdb_symbol_as<cv::ProcSym>(symbol, cv::S_GPROC32, cv::S_LPROC32, cv::S_GPROC32_ID,
                                    cv::S_LPROC32_ID);
}

PdbUnit read_pdb_unit(const llvm::pdb::ModuleDebugStreamRef& stream, std::string_view strings,
                      const PeFile& file) {
  return UnitReader(stream, strings, file).read();
}

}  // namespace sonde::binary
