#include "perf/unwind_tables.h"

#include <algorithm>

#include "base/bytes.h"
#include "unwind/pe/row.h"

namespace sonde::perf {
namespace {

namespace dwarf = unwind::dwarf;

// Go saves no register for its caller. A link register goes to the bottom of the frame, if any.
dwarf::Row row_of(const binary::GoFrame& frame, const unwind::Isa& isa) {
  dwarf::Row row;
  if (isa.has_link_register()) {
    row.cfa = {.base = isa.stack_pointer, .offset = frame.size};
    row.return_column = isa.link_register;
    if (frame.size != 0) {
      row.registers[isa.link_register] = {dwarf::RegisterRule::kSavedAtOffset, -row.cfa.offset};
    }
    return row;
  }
  row.cfa = {.base = isa.stack_pointer, .offset = std::int64_t{frame.size} + isa.word_size};
  row.return_column = isa.program_counter;
  row.registers[isa.program_counter] = {dwarf::RegisterRule::kSavedAtOffset, -isa.word_size};
  return row;
}

// Whether the call that ends at `address` is the one in musl's clone, which has no unwind data.
bool starts_musl_thread(const binary::Binary& file, std::uint64_t address) {
  constexpr std::string_view kCode = "\x31\xed\x5f\x41\xff\xd1";  // xor ebp, ebp; pop rdi; call r9
  return file.target().isa == binary::Isa::kAmd64 &&
         file.bytes_at(address + 1 - kCode.size(), kCode.size()) == kCode;
}

}  // namespace

UnwindTables::Index::Index(const dwarf::FrameSection& entries) : section(entries) {
  std::size_t offset = 0;
  for (bool goes_on = section.size > 0; goes_on; goes_on = skip_entry(section, offset)) {
    dwarf::Fde fde;
    // The linker leaves the entries of the code that it dropped, at address 0.
    if (read_fde(section, offset, fde) && fde.start != 0 && fde.size != 0) {
      by_address.push_back({{fde.start, fde.size}, offset});
    }
  }
  binary::sort_by_address(by_address);
}

UnwindTables::UnwindTables(const binary::Binary& file) : file_(file), eh_frame_(file.eh_frame()) {
  if (eh_frame_.header_address == 0) return;
  const std::uint64_t start = std::min(eh_frame_.address, eh_frame_.header_address);
  const std::string_view bytes = file.bytes_at(start, UINT64_MAX);
  const bool holds_both =
      std::max(eh_frame_.address, eh_frame_.header_address) - start < bytes.size();
  if (holds_both) searchable_ = section_of(bytes, start);
}

dwarf::FrameSection UnwindTables::section_of(std::string_view bytes, std::uint64_t address) const {
  return {{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), address},
          static_cast<std::uint8_t>(file_.target().word_size)};
}

const dwarf::FrameSection* UnwindTables::find_fde(std::uint64_t address, dwarf::Fde& fde) {
  const auto finds = [&](const Index& index) {
    const Index::Entry* entry = binary::range_at(index.by_address, address);
    return entry && read_fde(index.section, entry->offset, fde);
  };
  if (searchable_.size > 0) {
    if (search_fde(searchable_, eh_frame_.header_address, address, fde)) return &searchable_;
  } else {
    if (!eh_frame_index_) eh_frame_index_.emplace(section_of(eh_frame_.bytes, eh_frame_.address));
    if (finds(*eh_frame_index_)) return &eh_frame_index_->section;
  }
  if (!debug_frame_index_) {
    dwarf::FrameSection section = section_of(file_.debug_frame(), 0);
    section.is_debug_frame = true;
    debug_frame_index_.emplace(section);
  }
  return finds(*debug_frame_index_) ? &debug_frame_index_->section : nullptr;
}

bool UnwindTables::find_windows_row(std::uint64_t address, bool is_interrupted,
                                    dwarf::Row& row) const {
  const auto read_word = [](void* context, std::uint64_t at, std::uint64_t& word) {
    const std::string_view bytes = static_cast<binary::Binary*>(context)->bytes_at(at, sizeof word);
    word = read_unsigned(bytes);
    return !bytes.empty();
  };
  const binary::Layout& layout = file_.layout();
  const auto table = std::ranges::find(layout.sections, ".pdata", &binary::Section::name);
  if (table == layout.sections.end()) return false;
  const unwind::pe::MappedImage image({read_word, const_cast<binary::Binary*>(&file_)},
                                      layout.image_base, table->address,
                                      table->size / sizeof(unwind::pe::FunctionEntry));
  return compute_row(image, address - layout.image_base, is_interrupted, row);
}

bool UnwindTables::find_row(const unwind::Isa& isa, std::uint64_t address, bool is_interrupted,
                            dwarf::Row& row) {
  if (file_.target().windows && file_.target().isa == binary::Isa::kAmd64) {
    return find_windows_row(address, is_interrupted, row);
  }
  if (const auto frame = file_.go_frame_at(address)) {
    row = row_of(*frame, isa);
    return true;
  }
  dwarf::Fde fde;
  const dwarf::FrameSection* section = find_fde(address, fde);
  return section && compute_row(*section, fde, address, row);
}

// The first instructions of musl's programs and of glibc's loader have no unwind data.
bool UnwindTables::is_entry_code(std::uint64_t address) {
  constexpr std::uint64_t kLongestEntryCode = 96;
  const std::uint64_t entry = file_.layout().entry;
  if (entry == 0 || address - entry >= kLongestEntryCode) return false;
  dwarf::Fde fde;
  if (find_fde(entry, fde) || find_fde(address, fde)) return false;
  const binary::Function* function = file_.function_at(address);
  return !function || function->contains(entry) || function->symbol == "_dl_start_user";
}

// makecontext plants a return address that follows no call. Only a symbol would name it, and
// programs are often stripped of that.
bool UnwindTables::ends_coroutine(const unwind::Isa& isa, std::uint64_t address) {
  const auto four_bytes_at = [&](std::uint64_t start) {
    return static_cast<std::uint32_t>(read_unsigned(file_.bytes_at(start, 4)));
  };
  const std::uint64_t after = address + 1;
  dwarf::Fde fde;
  return isa.ends_coroutine(
      {.bytes_before = four_bytes_at(after - 4),
       .bytes_after = four_bytes_at(after),
       .ends_function = find_fde(address, fde) != nullptr,
       .starts_function = find_fde(after, fde) && fde.start == after && !fde.is_signal_frame});
}

bool UnwindTables::is_root(const unwind::Isa& isa, std::uint64_t address) {
  if (const auto frame = file_.go_frame_at(address)) {
    return frame->is_outermost || frame->switches_stack;
  }
  return ends_coroutine(isa, address) || is_entry_code(address) ||
         starts_musl_thread(file_, address);
}

}  // namespace sonde::perf
