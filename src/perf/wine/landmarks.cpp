#include "perf/wine/landmarks.h"

#include "base/text.h"
#include "unwind/pe/wine_frames.h"

namespace sonde::perf::wine {

namespace pe = unwind::pe;

bool Switch::correct_row(const unwind::Isa& isa, const unwind::dwarf::Site& site,
                         const unwind::Memory& stack, unwind::dwarf::Row& row) const {
  using unwind::dwarf::RegisterRule;
  std::uint64_t context = 0;
  switch (kind) {
    case kCallback:
      row.registers[row.return_column] = {RegisterRule::kIsOffset, 0};
      return false;
    case kThreadStart:
      row.registers[row.return_column] = {RegisterRule::kUndefined};
      return false;
    case kException:
      if (isa.word_size == sizeof(std::uint64_t)) {
        row = pe::row_of_block(isa, 0, pe::wide::kContext, true);
        return true;
      }
      if (!stack.read(site.stack_pointer + isa.word_size, context)) break;
      row = pe::row_of_block(isa, static_cast<std::int64_t>(context - site.stack_pointer),
                             pe::narrow::kContext, true);
      return true;
    case kDispatcher:
    case kWow64:
      break;
  }
  row = pe::row_of_block(isa, 0, {}, false);
  pe::cut_stack(row);
  return true;
}

std::unique_ptr<Landmarks> Landmarks::of(const binary::Binary& file, std::string_view path) {
  const std::string_view name = base_name(path);
  if (name != "ntdll.so" && name != "ntdll.dll" && name != "wow64cpu.dll") return nullptr;
  auto found = std::make_unique<Landmarks>();
  if (name == "ntdll.so") {
    found->study_unix_side(file);
  } else if (name == "ntdll.dll") {
    found->study_windows_side(file);
  } else {
    found->runs_narrow_code_ = true;
    // All else in it runs only as a thread starts.
    for (const binary::Section& section : file.layout().sections) {
      if (section.executable) found->switches_.push_back({section, Switch::kWow64});
    }
  }
  binary::sort_by_address(found->switches_);
  return found;
}

void Landmarks::note_load(std::uint64_t address, ProcessState& process) const {
  if (registers_tables_ && process.ntdll == 0) process.ntdll = address;
  process.is_wow64 |= runs_narrow_code_;
}

void Landmarks::add(const binary::Function* function, Switch::Kind kind,
                    std::uint32_t frame_field) {
  if (function) switches_.push_back({*function, kind, frame_field});
}

// The file is stripped, so the dispatchers are known by their first instructions.
void Landmarks::study_unix_side(const binary::Binary& file) {
  constexpr unsigned kFieldSize = 4;
  for (const binary::Function& function : file.functions()) {
    std::uint64_t at = function.address;
    const auto passes = [&](std::string_view code) {
      const bool is_there = file.bytes_at(at, code.size()) == code;
      if (is_there) at += code.size();
      return is_there;
    };
    if (passes(pe::narrow::kDispatcherStart))
      add(&function, Switch::kDispatcher, pe::narrow::kSyscallFrame.field_in_teb);
    passes(pe::wide::kUnixCallStart);
    if (!passes(pe::wide::kLoadFrame)) continue;
    const std::uint32_t field = file.number_at(at, kFieldSize);
    at += kFieldSize;
    if (passes(pe::wide::kSavePc)) add(&function, Switch::kDispatcher, field);
  }
}

void Landmarks::study_windows_side(const binary::Binary& file) {
  const binary::Function* exceptions = file.function_named("KiUserExceptionDispatcher");
  if (!exceptions) return;
  registers_tables_ = file.target().isa == binary::Isa::kAmd64;
  if (registers_tables_) {
    // After Wine 8, the unwind data of 64-bit callbacks and exceptions is right.
    constexpr std::string_view kStart = pe::wide::kExceptionDispatcherStart;
    if (file.bytes_at(exceptions->address, kStart.size()) != kStart) return;
  } else {
    add(file.function_named("LdrInitializeThunk"), Switch::kThreadStart);
  }
  add(exceptions, Switch::kException);
  add(file.function_named("KiUserCallbackDispatcher"), Switch::kCallback);
}

}  // namespace sonde::perf::wine
